// The memory sections of the prompt. A file that was filled past its budget by hand contributes only what fits.
import { type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Address } from '../../core/util/ids.ts';
import { withoutComments } from '../../core/util/text.ts';
import { type Block, type Entry, headingOf, isEntry } from './entries.ts';
import { overflowOf } from './facts.ts';
import { carriedFile, profileFile, readBlocks, readEntries, snapshotFile, stateFile, today } from './files.ts';
import { isInferred } from './profiles.ts';

export const STATE_CHARS = 1200;

function fitting(entries: Entry[], budget: number): Entry[] {
  const left = new Set(overflowOf(entries, budget));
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

export const snapshotLines = (client: Client, scope: Scope): string[] =>
  visibleAudiences(scope).flatMap((audience) => {
    const blocks = readBlocks(client, snapshotFile(client, audience));
    const holding = blocks
      .filter(isEntry)
      .filter(({ meta }) => !meta.until || meta.keep || meta.until >= today(client));
    const shown = fitting(holding, client.settings.memory.snapshot_chars);
    return outline(blocks.filter((block) => !isEntry(block) || shown.includes(block)));
  });

export const stateLines = (client: Client, scope: Scope): string[] =>
  visibleAudiences(scope).flatMap((audience) =>
    fitting(readEntries(client, stateFile(client, audience)), STATE_CHARS).map(
      ({ text, meta }) => `- ${meta.date ? `${meta.date}: ` : ''}${text}`,
    ),
  );

function traitLine(entry: Entry): string {
  const { disagrees } = entry.meta;
  const mark = isInferred(entry) ? `inferred${disagrees ? `; but they said "${disagrees}"` : ''}` : 'said';
  return `- ${entry.text} (${mark})`;
}

export function profileLines(client: Client, scope: Scope, person: Address): string[] {
  const within = (file: string) => fitting(readEntries(client, file), client.settings.memory.profile_chars);
  const carried = within(carriedFile(person)).filter(({ text }) => !client.namesAnotherClient(text));
  const here = visibleAudiences(scope).flatMap((audience) => within(profileFile(client, audience, person)));
  return [...new Set([...carried, ...here].map(traitLine))];
}
