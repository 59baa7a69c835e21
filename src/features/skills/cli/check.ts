import { type Invocation, print, printJson } from '../../../core/cli/command.ts';
import { UserError } from '../../../core/util/errors.ts';
import { checkFolder, isFolder } from '../check-folder.ts';
import { skillCliMessages } from '../cli-messages.ts';

export async function run({ language, flags, operands: [folder = ''] }: Invocation): Promise<number | undefined> {
  const words = skillCliMessages[language];
  if (!isFolder(folder)) throw new UserError(words.noSuchFolder(folder));
  const report = checkFolder(folder);
  if ('json' in flags) return void printJson(report);
  if (report.length === 0) throw new UserError(words.noSkillFiles(folder));
  for (const { path, ok, warnings } of report) {
    const mark = ok ? (warnings.length ? '!' : '✓') : '✗';
    print([`${mark} ${path}`, ...warnings].join('\n    '));
  }
  const broken = report.filter(({ ok }) => !ok).length;
  print(words.skillsChecked(report.length, report.filter(({ ok, warnings }) => ok && warnings.length).length, broken));
  return broken ? 1 : 0;
}
