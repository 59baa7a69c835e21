// Answers the audit's five questions from files and databases. It calls no model and changes nothing.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { messageOf } from '../../core/util/errors.ts';
import { redact } from '../../core/util/secrets.ts';
import { checkSchedules } from './automation.ts';
import { type AuditAnswer, QUESTIONS, type Question, Report } from './findings.ts';
import { checkMemoryBudgets, checkReviews } from './memory.ts';
import { auditMessages } from './messages.ts';
import { checkClientFiles, checkInstallFiles } from './separation.ts';
import { checkClientSkills, checkLedger, checkSharedSkills } from './skills.ts';
import { checkClientActivity, checkInstallHealth } from './visibility.ts';

interface Checks {
  install?(report: Report, app: AdminApp): void;
  files?(report: Report, client: Client): void;
  records?(report: Report, client: Client): void;
}

const CHECKS: Record<Question, Checks> = {
  separation: { install: checkInstallFiles, files: checkClientFiles },
  memory: { files: checkMemoryBudgets, records: checkReviews },
  skills: { install: checkSharedSkills, files: checkClientSkills, records: checkLedger },
  automation: { records: checkSchedules },
  visibility: { install: checkInstallHealth, records: checkClientActivity },
};

/** A check that could not run is a finding, and stops no other. */
function runCheck(report: Report, check: () => void): void {
  try {
    check();
  } catch (error) {
    report.add('problem', report.client ?? 'steward', 'unreadable', redact(messageOf(error)));
  }
}

/** Audits the install, and one client or all of them. Yields to the event loop between checks. */
export async function audit(app: AdminApp, only?: string, signal?: AbortSignal): Promise<AuditAnswer[]> {
  const { language } = app.settings.install;
  const { questions } = auditMessages[language];
  const answers = QUESTIONS.map(
    (id): AuditAnswer => ({ id, question: questions[id], answer: 'yes', checked: 0, findings: [] }),
  );
  for (const answer of answers) {
    const report = new Report(answer, language, null);
    runCheck(report, () => CHECKS[answer.id].install?.(report, app));
  }
  for (const id of only ? [only] : [...app.settings.clients.keys()]) {
    for (const answer of answers) {
      await yieldToEventLoop();
      signal?.throwIfAborted();
      const client = app.client(id);
      if (!client) break;
      const [report, { files, records }] = [new Report(answer, language, id), CHECKS[answer.id]];
      runCheck(report, () => files?.(report, client));
      if (fs.existsSync(path.join(client.folder, 'client.db'))) runCheck(report, () => records?.(report, client));
    }
    // The worker closes the database of a client that has work.
    const busy = app.due.entries().some(([client, at]) => client === id && at <= app.clock.now());
    if (!busy) app.release(id);
  }
  return answers;
}
