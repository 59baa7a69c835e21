// Imports identity files and memory. Both only add to a file.
import path from 'node:path';
import { writeAtomically } from '../../core/util/files.ts';
import { containsSecret, REDACTED } from '../../core/util/secrets.ts';
import { withoutComments } from '../../core/util/text.ts';
import {
  archiveFile,
  type Block,
  changeMemory,
  Draft,
  headingOf,
  isEntry,
  newEntry,
  parseBlocks,
  profileFile,
  readIdentity,
  renderBlocks,
  STATE_CHARS,
  sameText,
  sizeOf,
  snapshotFile,
  stateFile,
  UNFILED,
} from '../memory/index.ts';
import { namesOtherClient, placeRoom } from './audiences.ts';
import type { ItemOf } from './items.ts';
import type { Ledger } from './ledger.ts';

/** Drops blocks that hold a secret or name another client. A heading that names one drops its whole section. */
function safeBlocks(ledger: Ledger, { from, text, others }: ItemOf<'identity' | 'memory'>): Block[] {
  let droppedDepth = 0;
  return parseBlocks(text).filter((block) => {
    const raw = isEntry(block) ? block.raw : block;
    const depth = headingOf(block) === undefined ? 0 : raw.search(/[^#]/);
    if (depth > 0 && depth <= droppedDepth) droppedDepth = 0;
    const foreign = droppedDepth > 0 || namesOtherClient(ledger.context, raw, others);
    if (foreign) droppedDepth ||= depth;
    const secret = !foreign && (raw.includes(REDACTED) || containsSecret(raw));
    if (secret || (foreign && isEntry(block))) ledger.leave(from, secret ? 'secret' : 'namesOther');
    return !foreign && !secret;
  });
}

export function writeIdentity(ledger: Ledger, item: ItemOf<'identity'>): void {
  const { client, source, dryRun } = ledger.context;
  const { from, file } = item;
  const text = renderBlocks(safeBlocks(ledger, item)).trim();
  if (!withoutComments(text)) return;
  const before = readIdentity(client, file);
  const present = before.includes(text);
  const id = `${source} ${from}`;
  if (present) ledger.note('identityText', text);
  // A second version beside the first would contradict it.
  if (!present && ledger.has('identity', id) && !ledger.has('identityText', text)) {
    ledger.leave(from, 'changed', file);
  } else if (ledger.take('identity', id, file, present) && !dryRun) {
    ledger.note('identityText', text);
    const gap = before ? before.replace(/\n?$/, '\n\n') : '';
    writeAtomically(path.join(client.folder, file), `${gap}<!-- ${id.replaceAll('--', '-')} -->\n${text}\n`);
  }
}

export function writeMemory(ledger: Ledger, item: ItemOf<'memory'>): void {
  const { client, dryRun, owner } = ledger.context;
  const place = placeRoom(ledger.context, item.room);
  if ('why' in place) return void ledger.leave(item.from, place.why, place.detail);
  const { audience } = place;
  const { part, topic, date } = item;
  const { snapshot_chars, profile_chars } = client.settings.memory;
  const [file, budget] = (
    {
      snapshot: [snapshotFile(client, audience), snapshot_chars],
      profile: [profileFile(client, audience, owner), profile_chars],
      state: [stateFile(client, audience), STATE_CHARS],
      archive: [archiveFile(client, audience, topic ?? UNFILED, date), Number.POSITIVE_INFINITY],
    } as const
  )[part];
  const entries = safeBlocks(ledger, item).filter(isEntry);

  const add = (draft: Draft) => {
    const had = draft.entries(file);
    // Existing entries stay in the prompt. New ones that do not fit go to the archive.
    let free = budget - sizeOf(had);
    for (const { id, text, section, meta } of entries) {
      const present = had.some((one) => one.id === id && sameText(one.text, text));
      if (!ledger.take('memory', `${date ?? ''}\n${section}\n${text}`, audience, present)) continue;
      const { until, ended, on } = meta;
      const entry = newEntry(text, { date: meta.date ?? date, until, ended, on }, section);
      const fits = sizeOf([entry]) <= free;
      if (fits) free -= sizeOf([entry]);
      draft.add(fits ? file : archiveFile(client, audience, section || UNFILED), entry);
    }
  };
  if (dryRun) add(new Draft(client));
  else changeMemory(client, { audience, action: 'remember', by: owner }, add);
}
