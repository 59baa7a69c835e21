import type { DoctorContext } from '../../core/cli/command.ts';
import type { Finding } from '../../core/util/errors.ts';
import { skillCliMessages } from './cli-messages.ts';
import { brokenSkills } from './library.ts';

export function skillFindings({ home, folders, language }: DoctorContext): Finding[] {
  const broken = folders.flatMap((folder) => brokenSkills({ home, folder }));
  const reasons = new Map(broken.map((skill) => [skill.path, skill.reason]));
  const fix = skillCliMessages[language].repairSkill;
  return [...reasons].map(([subject, detail]) => ({ level: 'problem', subject, detail, fix }));
}
