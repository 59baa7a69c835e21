// The weekly report to operators. The transaction that queues it also sets the next date, so each is sent once.

import type { AdminApp } from '../../core/clients/app.ts';
import type { Language } from '../../core/messages/language.ts';
import type { Store } from '../../core/store/database.ts';
import type { ClockRollback } from '../../core/store/guarded-clock.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { getState, moveStateBack, setState } from '../../core/store/state.ts';
import { DAY } from '../../core/util/clock.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import type { AuditFinding } from './findings.ts';
import { auditMessages } from './messages.ts';

const NEXT_AT = 'weekly-report';
const WEEK = 7 * DAY;
const MAX_SHOWN = 8;

function formatReport(problems: AuditFinding[], language: Language): string {
  const messages = auditMessages[language];
  // Show one of each kind first, so that a problem that many clients share does not hide the others.
  const firsts = new Set(new Map(problems.toReversed().map((one) => [one.code, one])).values());
  const lines = problems
    .toSorted((a, b) => Number(firsts.has(b)) - Number(firsts.has(a)))
    .slice(0, MAX_SHOWN)
    .map(({ subject, detail, fix }) => `- **${escapeMarkdown(subject)}**: ${escapeMarkdown(detail)} ${fix}`);
  const more = problems.length > MAX_SHOWN ? `${messages.more(problems.length - MAX_SHOWN)} ` : '';
  return [messages.weekly(problems.length), lines.join('\n'), `${more}${messages.seeAll}`].join('\n\n');
}

/** Cheap to call often: until the report is due, it reads one row. */
export async function reportIfDue(app: AdminApp, shutdown: AbortSignal): Promise<void> {
  const { install, clock } = app;
  if (!app.settings.install.weekly_report) return;
  const noted = getState(install, NEXT_AT);
  if (noted === undefined) return setState(install, NEXT_AT, String(clock.now() + WEEK));
  const due = Number(noted);
  if (due > clock.now()) return;

  const { audit } = await import('./audit.ts');
  if (shutdown.aborted) return;
  const answers = await audit(app, undefined, shutdown).catch((error: unknown) => {
    if (!shutdown.aborted) throw error;
  });
  if (!answers) return;
  const problems = answers.flatMap(({ findings }) => findings).filter(({ level }) => level === 'problem');
  const { operators, language } = app.settings.install;
  install.commit(() => {
    if (getState(install, NEXT_AT) !== noted) return;
    // After a long stop there is one report, and the next is at least a day later.
    setState(install, NEXT_AT, String(due + WEEK * Math.ceil((clock.now() + DAY - due) / WEEK)));
    // Send it by DM: it names every client, and approvers may read the review channel.
    if (problems.length)
      for (const channel of new Set(operators)) enqueueMessage(install, { channel }, formatReport(problems, language));
  });
}

/** A due time that was set while the clock was ahead would put the report off until then. */
export function repairDueTime(install: Store, { from, undoes }: ClockRollback): void {
  if (undoes) moveStateBack(install, NEXT_AT, from - install.clock.now());
}
