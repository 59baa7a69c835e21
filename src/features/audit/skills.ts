import type { App } from '../../core/clients/app.ts';
import type { Client, Library } from '../../core/clients/client.ts';
import { DAY } from '../../core/util/clock.ts';
import { shortId } from '../../core/util/ids.ts';
import { activeSkills, allRecords, brokenSkills, candidatesIn } from '../skills/index.ts';
import type { Report } from './findings.ts';

const MAX_WAIT_DAYS = 3;
const MAX_IDLE_DAYS = 90;

/** Reports candidates that have waited too long for a decision, and skills that have long been unused. */
export function checkLedger(report: Report, { library }: { library: Library }): void {
  const daysSince = (at: number) => Math.floor((library.store.clock.now() - at) / DAY);
  const command = report.command('skills');
  for (const candidate of candidatesIn(library, ['staged', 'deferred'])) {
    const { name, state, at } = candidate;
    report.count();
    const level = state === 'staged' ? 'problem' : 'advice';
    const days = daysSince(at);
    if (days >= MAX_WAIT_DAYS) report.add(level, name, 'waitingSkill', days, command, shortId(candidate));
  }
  for (const { name, hash, pinned, stale, touchedAt } of allRecords(library)) {
    if (hash && !pinned && !name.startsWith('core/') && (stale || daysSince(touchedAt) >= MAX_IDLE_DAYS))
      report.add('advice', name, 'idleSkill', daysSince(touchedAt), command, name);
  }
}

export function checkSharedSkills(report: Report, { home, library }: App): void {
  report.count(activeSkills({ home }).length);
  for (const { path, reason } of brokenSkills({ home })) report.add('problem', path, 'brokenSkill', reason);
  if (!library.settings.trials.automatic) report.add('advice', 'steward.yaml', 'noTrials');
  checkLedger(report, { library });
}

export function checkClientSkills(report: Report, client: Client): void {
  report.count(activeSkills(client).filter(({ own }) => own).length);
  for (const { path, reason } of brokenSkills(client))
    if (path.startsWith('clients')) report.add('problem', path, 'brokenSkill', reason);
  if (!client.settings.trials.automatic && client.installSettings.trials.automatic)
    report.add('advice', `clients/${client.id}/client.yaml`, 'noTrials');
}
