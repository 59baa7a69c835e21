// `steward skills check`, which works on any folder and needs no home, and the skill checks of `steward doctor`.
import fs from 'node:fs';
import path from 'node:path';
import { type DoctorContext, type Invocation, print, printJson } from '../../../core/cli/command.ts';
import { defineMessages } from '../../../core/messages/language.ts';
import { type Finding, UserError } from '../../../core/util/errors.ts';
import { listFolder } from '../../../core/util/files.ts';
import { isFolder } from '../../../core/util/folders.ts';
import { SKILL_FILE } from '../bundle.ts';
import { brokenSkills, readFailure, readSkillFile } from '../library.ts';

export const skillCliMessages = defineMessages(
  {
    noSuchFolder: (folder: string) => `There is no folder "${folder}".`,
    noSkillFiles: (folder: string) => `There is no SKILL.md under "${folder}".`,
    dirOrClient: 'Give --dir or --client, not both.',
    skippedSkill: (file: string, reason: string) => `Skipped ${file}: ${reason}`,
    skillsChecked: (count: number, warned: number, broken: number) =>
      `${count} checked: ${warned} with warnings, ${broken} broken.`,
    repairSkill: 'Correct the file. Until then the skill is not offered.',
  },
  {
    noSuchFolder: (folder) => `找不到文件夹“${folder}”。`,
    noSkillFiles: (folder) => `“${folder}”下没有 SKILL.md。`,
    dirOrClient: '--dir 和 --client 只能给一个。',
    skippedSkill: (file, reason) => `已跳过 ${file}：${reason}`,
    skillsChecked: (count, warned, broken) => `共检查 ${count} 个：${warned} 个有警告，${broken} 个无法加载。`,
    repairSkill: '请修正该文件，在此之前这个技能不可用。',
  },
);

export type Checked = { path: string; name: string; description: string; warnings: string[] } & (
  | { ok: true }
  | { ok: false; reason: string }
);

const SKIPPED = /^(\.git|node_modules|__MACOSX)$/;

function broken(file: string, error: unknown): Checked {
  const reason = readFailure(error);
  const name = path.basename(path.dirname(path.resolve(file)));
  return { path: file, ok: false, name, description: '', warnings: [reason], reason };
}

function check(file: string): Checked {
  try {
    if (path.basename(file) !== SKILL_FILE) throw new UserError(`It must be named ${SKILL_FILE}, in that letter case.`);
    const { name, description, warnings } = readSkillFile(file);
    return { path: file, ok: true, name, description, warnings };
  } catch (error) {
    return broken(file, error);
  }
}

/** Every SKILL.md at any depth. Libraries are often made of links, so they are followed, to each folder once. */
export function checkFolder(folder: string, seen = new Set<string>()): Checked[] {
  let names: string[];
  try {
    const real = fs.realpathSync(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    names = listFolder(folder).map(({ name }) => name);
  } catch (error) {
    return [broken(path.join(folder, SKILL_FILE), error)];
  }
  const own = names.includes(SKILL_FILE) ? SKILL_FILE : names.find((name) => /^skill\.md$/i.test(name));
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    if (name === own) return [check(file)];
    return !SKIPPED.test(name) && isFolder(file) ? checkFolder(file, seen) : [];
  });
}

export async function run({ language, flags, operands: [folder = ''] }: Invocation): Promise<number | undefined> {
  const messages = skillCliMessages[language];
  if (!isFolder(folder)) throw new UserError(messages.noSuchFolder(folder));
  const report = checkFolder(folder);
  if ('json' in flags) return void printJson(report);
  if (report.length === 0) throw new UserError(messages.noSkillFiles(folder));
  for (const { path, ok, warnings } of report) {
    const mark = ok ? (warnings.length ? '!' : '✓') : '✗';
    print([`${mark} ${path}`, ...warnings].join('\n    '));
  }
  const broken = report.filter(({ ok }) => !ok).length;
  const warned = report.filter(({ ok, warnings }) => ok && warnings.length).length;
  print(messages.skillsChecked(report.length, warned, broken));
  return broken ? 1 : 0;
}

export function skillFindings({ home, folders, language }: DoctorContext): Finding[] {
  const broken = folders.flatMap((folder) => brokenSkills({ home, folder }));
  const reasons = new Map(broken.map((skill) => [skill.path, skill.reason]));
  const fix = skillCliMessages[language].repairSkill;
  return [...reasons].map(([subject, detail]) => ({ level: 'problem', subject, detail, fix }));
}
