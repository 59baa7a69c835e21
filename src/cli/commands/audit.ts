import fs from 'node:fs';
import { UserError } from '../../base/errors.ts';
import { auditWording } from '../../base/wording/audit.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { type Invocation, print, printJson, tell } from '../command.ts';
import { callOwner } from '../owner.ts';
import { findClient, inspectSettings } from '../settings.ts';

export async function run({ home, language, say, flags }: Invocation): Promise<number> {
  if (!fs.existsSync(home)) throw new UserError(`${home}: ${say.noHome.detail} ${say.noHome.fix}`);
  const words = auditWording[language];
  const client = flags.client === undefined ? undefined : findClient(inspectSettings(home).settings, flags.client, say);
  const answers = await callOwner(home, readEnvironment(home, process.env), 'audit', { client });
  if ('json' in flags) printJson(answers);
  else {
    for (const [index, { id, question, answer, checked, findings }] of answers.entries()) {
      print(`${index ? '\n' : ''}${index + 1}. ${question} ${words.answers[answer]} ${words.checked[id](checked)}`);
      for (const { level, subject, detail, fix } of findings)
        print(`   [${words.levels[level]}] ${subject}: ${detail}\n     ${words.fix}${fix}`);
    }
  }
  const findings = answers.flatMap((answer) => answer.findings);
  const problems = findings.filter(({ level }) => level === 'problem').length;
  tell(words.total(problems, findings.length - problems));
  return problems ? 1 : 0;
}
