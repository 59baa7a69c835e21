import { defineMessages } from '../../core/messages/language.ts';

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
