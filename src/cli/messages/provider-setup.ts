import { defineMessages } from '../../core/messages/language.ts';

export const providerSetupMessages = defineMessages(
  {
    askProvider: (names: string) => `Whose models? One of ${names} (-cn is for a mainland China account) [anthropic]: `,
    whereToGet: (name: string, site: string) => `Create a key for ${name} at ${site}`,
    roleSet: (role: string, model: string) => `Set models.${role} to ${model}.`,
    keyNeedsProvider: '--provider-key needs --provider, such as --provider openai.',
    askWorkspace: 'ANTHROPIC_WORKSPACE_ID (it starts with wrkspc_; Enter to skip): ',
  },
  {
    askProvider: (names) => `使用哪家的模型？可选 ${names}（中国大陆账号请选带 -cn 的）[anthropic]：`,
    whereToGet: (name, site) => `${name} 的密钥可在 ${site} 创建`,
    roleSet: (role, model) => `已将 models.${role} 设为 ${model}。`,
    keyNeedsProvider: '--provider-key 需要与 --provider 一起使用，例如 --provider openai。',
    askWorkspace: 'ANTHROPIC_WORKSPACE_ID（以 wrkspc_ 开头，回车跳过）：',
  },
);
