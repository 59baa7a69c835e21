import type { Client } from '../clients/client.ts';
import { parseEntry, withMeta } from './entries.ts';
import { fitSnapshot } from './facts.ts';
import { allFiles, isProfile, today } from './files.ts';
import { type Change, changeMemory, updateChange } from './journal.ts';

/** Takes back one change, and leaves every other entry as it is now. The undoing is a change too. */
export function undoChange(client: Client, change: Change, by: string): void {
  const { audience } = change;
  changeMemory(client, { audience, action: 'undo', by }, (draft) => {
    const restored = new Set<string>();
    for (const { op, file, raw, section } of change.edits.toReversed()) {
      const entry = parseEntry(raw, section);
      if (op === 'remove') {
        const back = change.action === 'consolidate' ? withMeta(entry, { keep: today(client) }) : entry;
        const there = draft.entries(file).some(({ id, meta }) => id === entry.id && meta.ended === entry.meta.ended);
        if (!there) draft.add(file, back);
        restored.add(`${file} ${entry.id}`);
        continue;
      }
      // It may have moved to the archive since.
      const others = allFiles(client, audience).filter((other) => !restored.has(`${other} ${entry.id}`));
      const match = (name: string) =>
        draft.entries(name).find(({ id, meta }) => id === entry.id && meta.ended === entry.meta.ended);
      const holder = [file, ...(isProfile(file) ? [] : others)].find(match);
      const found = holder && match(holder);
      if (found) draft.remove(holder, found);
    }
    fitSnapshot(draft, audience);
    updateChange(client, change, { undone: true });
  });
}
