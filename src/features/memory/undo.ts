import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Draft } from './draft.ts';
import { type Entry, parseEntry, withMeta } from './entries.ts';
import { fitSnapshot } from './facts.ts';
import { factFiles, isArchive, snapshotFile, today } from './files.ts';
import { type Change, changeMemory, updateChange } from './journal.ts';

const copyIn = (draft: Draft, file: string, entry: Entry): Entry | undefined =>
  draft.entries(file).find(({ id, meta }) => id === entry.id && meta.ended === entry.meta.ended);

/** A fact may have moved between the snapshot and the archive since. */
function whereNow(draft: Draft, audience: Audience, file: string, entry: Entry): string | undefined {
  const isFact = isArchive(file) || file === snapshotFile(draft.client, audience);
  return [file, ...(isFact ? factFiles(draft.client, audience) : [])].find((name) => copyIn(draft, name, entry));
}

/**
 * Reverts one change and leaves every other entry as it is now. The undo is itself recorded as a change. False if later
 * changes left nothing to revert.
 */
export function undoChange(client: Client, change: Change, by: string): boolean {
  const { audience } = change;
  return changeMemory(client, { audience, action: 'undo', by }, (draft) => {
    const edits = change.edits.map(({ op, file, raw, section }) => ({ op, file, entry: parseEntry(raw, section) }));
    const [added, removed] = [edits.filter(({ op }) => op === 'add'), edits.filter(({ op }) => op === 'remove')];
    // An entry that this change added and then removed must not be restored.
    const passing = (edit: (typeof edits)[number]) =>
      added.some(
        (add) => add.file === edit.file && add.entry.raw === edit.entry.raw && edits.indexOf(add) < edits.indexOf(edit),
      );
    const taken = new Set<string>();
    for (const { file, entry } of added) {
      const holder = whereNow(draft, audience, file, entry);
      const found = holder && copyIn(draft, holder, entry);
      if (!found) continue;
      draft.remove(holder, found);
      taken.add(entry.id);
    }
    for (const { file, entry } of removed.filter((edit) => !passing(edit))) {
      // An entry that this change only moved stays gone if someone has removed or replaced it since.
      const movedAndGone = added.some((add) => add.entry.id === entry.id) && !taken.has(entry.id);
      if (movedAndGone || copyIn(draft, file, entry)) continue;
      draft.add(file, change.action === 'consolidate' ? withMeta(entry, { keep: today(client) }) : entry);
    }
    const changed = draft.edits.length > 0;
    fitSnapshot(draft, audience);
    updateChange(client, change, { undone: true });
    return changed;
  });
}
