// `/forget` in memory files, the undo journal and the record of what prompts held.

import { eq } from 'drizzle-orm';
import { type Audience, audienceKind } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { type ErasureContext, type ForgetPart, type ForgetQuery, scanFor } from '../../core/data/forget.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { changeMatching, readMatching } from '../../core/store/batches.ts';
import { createYielder } from '../../core/util/yield.ts';
import { Draft } from './draft.ts';
import { type Entry, headingOf, isEntry, itemsOf, parseEntry, userCommentsIn } from './entries.ts';
import { archive } from './facts.ts';
import {
  allAudiences,
  archiveFile,
  archiveFiles,
  carriedFile,
  entriesIn,
  isArchive,
  type Located,
  memoryFiles,
  readBlocks,
  stateFile,
  topicOf,
  UNFILED,
} from './files.ts';
import { memoryMessages } from './messages.ts';
import { mirrorNotes } from './mirror.ts';
import { memoryChanges, memoryVersions } from './tables.ts';

const entryMatches = (matcher: Matcher, { text, meta, raw }: Entry): boolean =>
  [`${meta.about ?? ''} ${text}`, meta.evidence, meta.disagrees, ...userCommentsIn(raw)].some(
    (part) => part && matcher.matches(part),
  );

/** Headings and comments count as entries here. */
const everythingIn = (client: Client, audience: Audience, file: string): Located[] =>
  readBlocks(client, file).map((block) => ({
    audience,
    file,
    entry: isEntry(block) ? block : { ...parseEntry(block), text: block },
  }));

/** What remains of a matching entry: a nested list's other items, or a blanked heading that keeps its section apart. */
function remainder(matcher: Matcher, entry: Entry): Entry | undefined {
  if (headingOf(entry.raw)) return parseEntry(entry.raw.replace(/\s.*/, ' [erased]'));
  const [first = '', ...items] = itemsOf(entry);
  const kept = [first, ...items.filter((item) => !entryMatches(matcher, parseEntry(item)))];
  const rest = parseEntry(kept.join('\n'), entry.section);
  return items.length > 0 && !entryMatches(matcher, rest) ? rest : undefined;
}

async function findEntries({ client, matcher, audiences, person }: ForgetQuery): Promise<Located[]> {
  const yieldIfDue = createYielder();
  const found: Located[] = [];
  for (const audience of audiences) {
    const carried = audience === `private:${person}` ? [carriedFile(person)] : [];
    for (const file of [...memoryFiles(client, audience), ...carried]) {
      for (const one of everythingIn(client, audience, file)) {
        if (entryMatches(matcher, one.entry)) found.push(one);
        await yieldIfDue();
      }
    }
  }
  return found;
}

const cameFrom = (spokenIn: string[], { meta: { conversation } }: Entry): boolean =>
  conversation !== undefined && spokenIn.some((id) => conversation.startsWith(id));

/** An archive file is named after its topic. */
const namedAfter = (matcher: Matcher, file: string): boolean =>
  isArchive(file) && topicOf(file) !== UNFILED && matcher.matches(topicOf(file));

/** Call it inside a transaction. */
function eraseEntries({ client, matcher, spokenIn }: ErasureContext, found: Located[], audiences: Audience[]): void {
  const states = audiences.flatMap((audience) => entriesIn(client, audience, [stateFile(client, audience)]));
  const draft = new Draft(client);
  const derived = states.filter(({ entry }) => cameFrom(spokenIn, entry) || entryMatches(matcher, entry));
  for (const { file, entry } of [...found, ...derived]) {
    draft.replace(file, entry, cameFrom(spokenIn, entry) ? undefined : remainder(matcher, entry));
  }
  for (const audience of audiences) {
    for (const file of archiveFiles(client, audience).filter((one) => namedAfter(matcher, one)))
      for (const entry of draft.entries(file)) {
        const section = matcher.matches(entry.section) ? '' : entry.section;
        archive(draft, { audience, file, entry: { ...entry, section } }, UNFILED);
      }
  }
  draft.save();
}

function eraseUndoCopies({ client, matcher, spokenIn, reaches, signal }: ErasureContext): Promise<void> {
  const test = (text: string) => matcher.mayMatch(text) || spokenIn.some((id) => text.includes(id));
  return changeMatching(client, memoryChanges, { columns: ['edits'], test, signal }, ({ id, audience, edits }) => {
    if (!reaches(audience)) return;
    const kept = edits
      .filter(({ raw }) => !entryMatches(matcher, parseEntry(raw)) && !cameFrom(spokenIn, parseEntry(raw)))
      .map((edit) => ({
        ...edit,
        file: namedAfter(matcher, edit.file)
          ? archiveFile(client, audience, UNFILED, parseEntry(edit.raw).meta.date)
          : edit.file,
        section: matcher.matches(edit.section) ? '' : edit.section,
      }));
    if (kept.length === 0) client.db.delete(memoryChanges).where(eq(memoryChanges.id, id)).run();
    else if (JSON.stringify(kept) !== JSON.stringify(edits))
      client.db.update(memoryChanges).set({ edits: kept }).where(eq(memoryChanges.id, id)).run();
  });
}

export const forget: ForgetPart = {
  async find(query, found) {
    const { client, matcher, audiences } = query;
    const labels = memoryMessages[client.settings.language].audience;
    for (const { audience, entry } of await findEntries(query))
      found.entries.push({ audience, label: `**${labels[audienceKind(audience)]}**`, text: entry.text });
    await readMatching(client, memoryChanges, scanFor(query, 'edits'), (changes) => {
      for (const { audience, edits } of changes)
        if (audiences.includes(audience) && edits.some(({ raw }) => entryMatches(matcher, parseEntry(raw))))
          found.undoCopies.push(audience);
    });
  },
  preview:
    async ({ client, audiences }, { search }) =>
    () => {
      // The index may still hold a line that was deleted from its file by hand.
      mirrorNotes(client, search, audiences);
      return {};
    },
  // Deletes every version of a reached audience, since an older one may paraphrase the erased fact.
  snapshots({ client, matcher, reaches, signal }) {
    const test = (text: string) => reaches(text.slice(0, text.indexOf('\n')) as Audience) || matcher.mayMatch(text);
    return changeMatching(client, memoryVersions, { columns: ['audience', 'lines'], test, signal }, (version) => {
      if (reaches(version.audience) || matcher.touches(version.lines))
        client.db.delete(memoryVersions).where(eq(memoryVersions.hash, version.hash)).run();
    });
  },
  async entries(erasing) {
    const { client, search, reaches, withFiles } = erasing;
    const audiences = allAudiences(client).filter(reaches);
    const entries = withFiles ? await findEntries(erasing) : [];
    client.commit(() => {
      if (withFiles) eraseEntries(erasing, entries, audiences);
      // The index is swept afterwards, in pieces.
      mirrorNotes(client, search, audiences);
    });
    await eraseUndoCopies(erasing);
  },
};
