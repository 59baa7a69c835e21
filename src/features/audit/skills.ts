import type { App } from '../../core/clients/app.ts';
import type { Client, Library } from '../../core/clients/client.ts';
import { DAY } from '../../core/util/clock.ts';
import { shortId } from '../../core/util/ids.ts';
import { activeSkills, allRecords, brokenSkills, candidatesIn } from '../skills/index.ts';
import type { Sheet } from './findings.ts';

const MAX_WAIT_DAYS = 3;
const MAX_IDLE_DAYS = 90;

/** The way in is a decision on each candidate. The way out is the curator, which ages only the agent's own skills. */
export function checkLedger(sheet: Sheet, library: Library): void {
  const daysSince = (at: number) => Math.floor((library.store.clock.now() - at) / DAY);
  const command = sheet.command('skills');
  for (const candidate of candidatesIn(library, ['staged', 'deferred'])) {
    const { name, state, at } = candidate;
    sheet.count();
    const level = state === 'staged' ? 'problem' : 'advice';
    const days = daysSince(at);
    if (days >= MAX_WAIT_DAYS) sheet.add(level, name, 'waitingSkill', days, command, shortId(candidate));
  }
  for (const { name, hash, pinned, stale, touchedAt } of allRecords(library)) {
    if (hash && !pinned && !name.startsWith('core/') && (stale || daysSince(touchedAt) >= MAX_IDLE_DAYS))
      sheet.add('advice', name, 'idleSkill', daysSince(touchedAt), command, name);
  }
}

export function installSkills(sheet: Sheet, { home, library }: App): void {
  sheet.count(activeSkills({ home }).length);
  for (const { path, reason } of brokenSkills({ home })) sheet.add('problem', path, 'brokenSkill', reason);
  if (!library.settings.trials.automatic) sheet.add('advice', 'steward.yaml', 'noTrials');
  checkLedger(sheet, library);
}

export function clientSkills(sheet: Sheet, client: Client): void {
  sheet.count(activeSkills(client).filter(({ own }) => own).length);
  for (const { path, reason } of brokenSkills(client))
    if (path.startsWith('clients')) sheet.add('problem', path, 'brokenSkill', reason);
  if (!client.settings.trials.automatic && client.installSettings.trials.automatic)
    sheet.add('advice', `clients/${client.id}/client.yaml`, 'noTrials');
}
