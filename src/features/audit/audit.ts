// Five questions, answered from the files and the records. It calls no model and changes nothing.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { messageOf } from '../../core/util/errors.ts';
import { redact } from '../../core/util/secrets.ts';
import { clientAutomation } from './automation.ts';
import { type AuditAnswer, QUESTIONS, type Question, Sheet } from './findings.ts';
import { clientMemory, clientReviews } from './memory.ts';
import { auditMessages } from './messages.ts';
import { clientSeparation, installSeparation } from './separation.ts';
import { checkLedger, clientSkills, installSkills } from './skills.ts';
import { clientVisibility, installVisibility } from './visibility.ts';

interface Checks {
  install?(sheet: Sheet, app: AdminApp): void;
  files?(sheet: Sheet, client: Client): void;
  records?(sheet: Sheet, client: Client): void;
}

const CHECKS: Record<Question, Checks> = {
  separation: { install: installSeparation, files: clientSeparation },
  memory: { files: clientMemory, records: clientReviews },
  skills: { install: installSkills, files: clientSkills, records: (sheet, { library }) => checkLedger(sheet, library) },
  automation: { records: clientAutomation },
  visibility: { install: installVisibility, records: clientVisibility },
};

/** A check that could not run is a finding, and stops no other. */
function attempt(sheet: Sheet, check: () => void): void {
  try {
    check();
  } catch (error) {
    sheet.add('problem', sheet.client ?? 'steward', 'unreadable', redact(messageOf(error)));
  }
}

/** Of what all clients share, and of one client or every one. Other work has its turn between any two checks. */
export async function audit(app: AdminApp, only?: string, signal?: AbortSignal): Promise<AuditAnswer[]> {
  const { language } = app.settings.install;
  const { questions } = auditMessages[language];
  const answers = QUESTIONS.map(
    (id): AuditAnswer => ({ id, question: questions[id], answer: 'yes', checked: 0, findings: [] }),
  );
  for (const answer of answers) {
    const sheet = new Sheet(answer, language, null);
    attempt(sheet, () => CHECKS[answer.id].install?.(sheet, app));
  }
  for (const id of only ? [only] : [...app.settings.clients.keys()]) {
    for (const answer of answers) {
      await nextTurn();
      signal?.throwIfAborted();
      const client = app.client(id);
      if (!client) break;
      const [sheet, { files, records }] = [new Sheet(answer, language, id), CHECKS[answer.id]];
      attempt(sheet, () => files?.(sheet, client));
      if (fs.existsSync(path.join(client.folder, 'client.db'))) attempt(sheet, () => records?.(sheet, client));
    }
    // The worker closes the database of a client that has work.
    const busy = app.due.entries().some(([client, at]) => client === id && at <= app.clock.now());
    if (!busy) app.release(id);
  }
  return answers;
}
