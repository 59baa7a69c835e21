import { defineMessages } from '../../core/messages/language.ts';

export const extensionMessages = defineMessages(
  {
    skipped: (file: string, reason: string) => `The extension ${file} did not load, and is skipped: ${reason}`,
    platformFailed: (file: string, reason: string) => `A platform of the extension ${file} did not start. ${reason}`,
    fix: 'Fix it or remove it from `extensions` in steward.yaml, and then restart.',
  },
  {
    skipped: (file, reason) => `扩展 ${file} 未能加载，已跳过：${reason}`,
    platformFailed: (file, reason) => `扩展 ${file} 的平台未能启动。${reason}`,
    fix: '请修复它，或从 steward.yaml 的 `extensions` 中删除，然后重启。',
  },
);
