// The memory sections of the prompt. A file that was filled past its budget by hand contributes only what fits.

import { type PromptSection, readPromptFile } from '../../core/agent/prompt.ts';
import { type Audience, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Store } from '../../core/store/database.ts';
import { given, prepared } from '../../core/store/prepared.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import { clip, oneLine, withoutComments } from '../../core/util/text.ts';
import { type Block, type Entry, headingOf, isEntry } from './entries.ts';
import { overBudget } from './facts.ts';
import { carriedFile, profileFile, readBlocks, readEntries, snapshotFile, stateFile, today } from './files.ts';
import { VOICE_FILES } from './identity.ts';
import { isInferred } from './profiles.ts';
import { memoryVersions } from './tables.ts';

export const STATE_CHARS = 1200;

function withinBudget(entries: Entry[], budget: number): Entry[] {
  const left = new Set(overBudget(entries, budget));
  return entries.filter((entry) => !left.has(entry));
}

function factLine({ text, meta }: Entry): string {
  const caveat = meta.stale ? ` (from ${meta.date}; may be out of date)` : meta.until ? ` (until ${meta.until})` : '';
  return `- ${text}${caveat}`;
}

/** Entries under the headings that lead to them. A heading with nothing under it is left out. */
function outline(blocks: Block[]): string[] {
  const depth = (heading: string) => heading.search(/[^#]/);
  let waiting: string[] = [];
  return blocks.flatMap((block) => {
    if (isEntry(block)) return [...waiting.splice(0).map((heading) => `#${withoutComments(heading)}`), factLine(block)];
    if (headingOf(block)) waiting = [...waiting.filter((heading) => depth(heading) < depth(block)), block];
    return [];
  });
}

const snapshotLines = (client: Client, scope: Scope): string[] =>
  visibleAudiences(scope).flatMap((audience) => {
    const blocks = readBlocks(client, snapshotFile(client, audience));
    const unexpired = blocks
      .filter(isEntry)
      .filter(({ meta }) => !meta.until || meta.keep || meta.until >= today(client));
    const shown = withinBudget(unexpired, client.settings.memory.snapshot_chars);
    return outline(blocks.filter((block) => !isEntry(block) || shown.includes(block)));
  });

const stateLines = (client: Client, scope: Scope): string[] =>
  visibleAudiences(scope).flatMap((audience) =>
    withinBudget(readEntries(client, stateFile(client, audience)), STATE_CHARS).map(
      ({ text, meta }) => `- ${meta.date ? `${meta.date}: ` : ''}${text}`,
    ),
  );

function traitLine(entry: Entry): string {
  const { disagrees } = entry.meta;
  const mark = isInferred(entry) ? `inferred${disagrees ? `; but they said "${disagrees}"` : ''}` : 'said';
  return `- ${entry.text} (${mark})`;
}

function profileLines(client: Client, scope: Scope, person: Address): string[] {
  const within = (file: string) => withinBudget(readEntries(client, file), client.settings.memory.profile_chars);
  const carried = within(carriedFile(person)).filter(({ text }) => !client.namesAnotherClient(text));
  const here = visibleAudiences(scope).flatMap((audience) => within(profileFile(client, audience, person)));
  return [...new Set([...carried, ...here].map(traitLine))];
}

export const memorySections: PromptSection[] = [
  {
    layer: 'identity',
    order: 10,
    render: ({ client }) =>
      Object.fromEntries(VOICE_FILES.map((name) => [name, [readPromptFile(client.folder, name)]])),
  },
  {
    layer: 'knowledge',
    order: 10,
    render: ({ client, conversation }) => ({ Memory: snapshotLines(client, conversation) }),
  },
  {
    layer: 'knowledge',
    order: 40,
    render: ({ client, conversation }, people) => ({
      'Where we left off': conversation.brief ? [] : stateLines(client, conversation),
      ...Object.fromEntries(
        people.map(({ id, name }) => [
          `About ${clip(oneLine(name), 60)} (${id})`,
          profileLines(client, conversation, id),
        ]),
      ),
    }),
  },
];

const addVersion = prepared((db) =>
  db
    .insert(memoryVersions)
    .values({ hash: given('hash'), audience: given('audience'), lines: given('lines'), at: given('at') })
    .onConflictDoNothing(),
);

/** Records the memory that a prompt held, so that `/why` can show it. Returns the entry for the run's `used`. */
export function keepMemoryVersion(store: Store, audience: Audience, lines: string[] = []): string {
  const hash = sha256(JSON.stringify(lines)).slice(0, 12);
  addVersion(store).run({ hash, audience, lines, at: store.clock.now() });
  return `memory@${hash}`;
}
