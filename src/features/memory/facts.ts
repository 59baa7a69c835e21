// Adds and retires facts. What exceeds the snapshot's budget moves to the archive, without a model call.
import type { Audience } from '../../core/chat/audience.ts';
import { containsSecret } from '../../core/util/secrets.ts';
import type { Draft } from './draft.ts';
import { containsQuote, type Entry, entriesSize, type Meta, newEntry, sameText, withMeta } from './entries.ts';
import {
  archiveFile,
  archiveFolder,
  factFiles,
  isArchive,
  isProfile,
  type Located,
  snapshotFile,
  today,
  UNFILED,
} from './files.ts';

/** `archived` means that it is too long for the snapshot, so only search finds it. */
export type Saved = 'saved' | 'archived' | 'known' | 'secret';

/** The entries to evict to fit the budget: oversized, then stale, then the oldest, with hand-written ones last. */
export function overBudget(entries: Entry[], budget: number, newest?: Entry): Entry[] {
  const inTable = (entry?: Entry) => entry?.text.startsWith('|');
  const tableHeads = new Set(entries.filter((entry, index) => inTable(entry) && !inTable(entries[index - 1])));
  const rank = (entry: Entry) => {
    if (entriesSize([entry]) > budget) return 0;
    if (entry === newest) return 5;
    if (tableHeads.has(entry)) return 4;
    if (entry.meta.stale) return 1;
    return entry.meta.via ? 2 : 3;
  };
  let excess = entriesSize(entries) - budget;
  return entries
    .toSorted((a, b) => rank(a) - rank(b))
    .filter((entry) => {
      const leaves = excess > 0;
      excess -= entriesSize([entry]);
      return leaves;
    });
}

export function archive(draft: Draft, { audience, file, entry }: Located, topic: string, change?: Meta): void {
  const moved = change ? withMeta(entry, change) : entry;
  const section = entry.meta.via || isProfile(file) ? '' : entry.section;
  draft.add(archiveFile(draft.client, audience, topic, entry.meta.date), { ...moved, section });
  draft.remove(file, entry);
}

export function fitSnapshot(draft: Draft, audience: Audience, newest?: Entry): Entry[] {
  const file = snapshotFile(draft.client, audience);
  const leaving = overBudget(draft.entries(file), draft.client.settings.memory.snapshot_chars, newest);
  // A hand-written entry keeps its heading as its topic.
  for (const entry of leaving) archive(draft, { audience, file, entry }, (!entry.meta.via && entry.section) || UNFILED);
  return leaving;
}

/** The facts that still hold, in the snapshot and the archive. */
export function liveFacts(draft: Draft, audience: Audience): Located[] {
  const unsaved = draft.changed.filter((file) => file.startsWith(`${archiveFolder(draft.client, audience)}/`));
  return [...new Set([...factFiles(draft.client, audience), ...unsaved])].flatMap((file) =>
    draft.entries(file).flatMap((entry) => (entry.meta.ended ? [] : [{ audience, file, entry }])),
  );
}

/** Matches by id or whole text, or else by a part of the text. */
export function findMatching(among: Located[], written: string): Located[] {
  const [id, text] = [written.trim(), written.replace(/^- /, '')];
  const exact = among.filter(({ entry }) => entry.id === id || sameText(entry.text, text));
  return exact.length ? exact : among.filter(({ entry }) => containsQuote(entry.text, written));
}

/** Marks an entry as ended, and keeps it in the archive. */
export function retire(draft: Draft, found: Located, ended: Meta['ended']): void {
  const change = { ended, on: today(draft.client) };
  if (isArchive(found.file)) draft.replace(found.file, found.entry, withMeta(found.entry, change));
  else archive(draft, found, UNFILED, change);
}

export function addFact(draft: Draft, audience: Audience, text: string, meta: Meta, replaces: Located[] = []): Saved {
  if (containsSecret(text)) return 'secret';
  const file = snapshotFile(draft.client, audience);
  const entry = newEntry(text, { date: today(draft.client), ...meta });
  const duplicate = liveFacts(draft, audience).find((found) => sameText(found.entry.text, text));
  for (const old of replaces) if (!sameText(old.entry.text, text)) retire(draft, old, 'superseded');
  if (duplicate?.file === file) {
    // Saving it again confirms it, which renews a stale or expired entry.
    const { stale, until } = duplicate.entry.meta;
    if (stale || (until && until < today(draft.client)) || (meta.until && meta.until !== until))
      draft.replace(file, duplicate.entry, entry);
    return 'known';
  }
  if (duplicate) draft.remove(duplicate.file, duplicate.entry);
  draft.add(file, entry);
  return fitSnapshot(draft, audience, entry).includes(entry) ? 'archived' : 'saved';
}
