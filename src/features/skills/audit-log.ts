// audit-log.md is a readable copy of the ledger. It holds names of skills, never text from a conversation.
import path from 'node:path';
import type { Library } from '../../core/clients/client.ts';
import { getState, setState } from '../../core/store/state.ts';
import { localTime } from '../../core/util/clock.ts';
import { readText, writeAtomically } from '../../core/util/files.ts';
import { sha256 } from '../../core/util/ids.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { shortHash } from './bundle.ts';
import { eventsOf, type SkillEvent } from './ledger.ts';

const WRITTEN = 'audit-log';

const table = (heads: string[], rows: (string | null | undefined)[][]): string =>
  [heads, heads.map(() => '---'), ...rows.map((row) => row.map((cell) => escapeMarkdown(cell ?? '')))]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');

export const versionsOf = ({ hash, previous }: SkillEvent): string =>
  [previous && shortHash(previous), hash ? shortHash(hash) : previous && 'none'].filter(Boolean).join(' → ');

export function writeAuditLog(library: Library): void {
  const { store, folder, settings } = library;
  const events = eventsOf(library).reverse();
  const time = ({ at }: SkillEvent) => localTime(at, settings.timezone);
  const decisions = events.map((event) => [
    time(event),
    event.name,
    event.action,
    versionsOf(event),
    event.trigger,
    event.checks,
    event.by,
    event.why,
  ]);
  const duplicates = events
    .filter(({ action }) => action === 'covered')
    .map((event) => [event.name, event.others?.join(', '), time(event)]);
  const text = `# Skill audit log

Written from the ledger after every change. Times are in ${settings.timezone}.

## Decisions

${table(['Date', 'Skill', 'Decision', 'Version', 'Trigger', 'Checks', 'Who', 'Why'], decisions)}

## Duplicate index

${table(['Proposed', 'Covered by', 'Date'], duplicates)}
`;
  const file = path.join(folder, 'audit-log.md');
  const found = readText(file, Infinity);
  if (found === text) return;
  // Keep a copy of a log that someone edited, or that came with the folder from another home.
  if (found && sha256(found) !== getState(store, WRITTEN)) {
    writeAtomically(path.join(folder, 'promoted', `audit-log-${shortHash(sha256(found))}.md`), found);
  }
  writeAtomically(file, text);
  setState(store, WRITTEN, sha256(text));
}
