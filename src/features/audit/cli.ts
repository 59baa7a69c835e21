import fs from 'node:fs';
import { type Invocation, print, printJson, printNotice } from '../../core/cli/command.ts';
import { flaggedClient } from '../../core/cli/settings.ts';
import { UserError } from '../../core/util/errors.ts';
import { auditMessages } from './messages.ts';
import { auditRequest } from './requests.ts';

export async function run(invocation: Invocation): Promise<number> {
  const { home, language, messages: cli, flags } = invocation;
  if (!fs.existsSync(home)) throw new UserError(`${home}: ${cli.noHome.detail} ${cli.noHome.fix}`);
  const messages = auditMessages[language];
  const client = flaggedClient(invocation);
  const answers = await invocation.call(auditRequest, { client });
  if ('json' in flags) printJson(answers);
  else {
    for (const [index, { id, question, answer, checked, findings }] of answers.entries()) {
      const verdict = `${messages.answers[answer]} ${messages.checked[id](checked)}`;
      print(`${index ? '\n' : ''}${index + 1}. ${question} ${verdict}`);
      for (const { level, subject, detail, fix } of findings)
        print(`   [${messages.levels[level]}] ${subject}: ${detail}\n     ${messages.fix}${fix}`);
    }
  }
  const findings = answers.flatMap((answer) => answer.findings);
  const problems = findings.filter(({ level }) => level === 'problem').length;
  printNotice(messages.total(problems, findings.length - problems));
  return problems ? 1 : 0;
}
