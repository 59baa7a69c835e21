import { defineMessages } from './language.ts';

export const providerMessages = defineMessages(
  {
    label: 'outside text',
    noAnswer: (name: string) => `${name} did not answer in time, so what it holds is left out.`,
    notSearched: (name: string) => `${name} could not be searched just now, and may hold more.`,
    willRebuild: (name: string) => `The copy at ${name} is deleted too, and filled again from what remains here.`,
    pending: (name: string) =>
      `Still pending: deleting the copy at ${name}. I no longer read it, and will keep trying until the deletion is confirmed.`,
    willTell: 'I will tell you in a DM.',
    delayed: (name: string) => `${name} has not confirmed the deletion that you asked for. I will keep trying.`,
    deleted: (name: string) =>
      `${name} has confirmed the deletion that you asked for. Its own logs and backups may remain.`,
    notErased: (name: string, why: string, spaces: string) =>
      `${name} still holds this client's memory: ${why} It is under: ${spaces}`,
    tryAgain: 'The client was not erased. Run this again later, or add --force and delete those there yourself.',
    unknown: 'whatever a memory provider holds, if the client had one: its settings or database could not be read',
    subject: (client: string) => `Memory provider (${client})`,
    reached: (name: string) => `${name} answers`,
    failed: (name: string, why: string) => `${name} cannot be used: ${why}`,
    noSdk: (sdk: string) =>
      `Its SDK is not installed. Run \`npm install --legacy-peer-deps ${sdk}\` where Steward is installed (with -g if Steward was), and restart.`,
    noKey: (variable: string, client: string) => `Set ${variable} in clients/${client}/.env.`,
    refusedKey: 'It refused the key.',
    silent: 'It gave no answer in time.',
    noTools: (tools: string) => `The server has no tool named ${tools}.`,
  },
  {
    label: '外部内容',
    noAnswer: (name) => `${name} 未及时响应，结果中不含它保存的内容。`,
    notSearched: (name) => `暂时无法搜索 ${name}，那里可能还有更多。`,
    willRebuild: (name) => `${name} 上的副本也会删除，再用这里剩下的内容重建。`,
    pending: (name) => `尚未完成：删除 ${name} 上的副本。我已不再读取它，并会持续重试，直到对方确认删除。`,
    willTell: '完成后我会私聊告诉你。',
    delayed: (name) => `${name} 尚未确认你要求的删除，我会继续重试。`,
    deleted: (name) => `${name} 已确认你要求的删除。它自己的日志和备份可能仍然存在。`,
    notErased: (name, why, spaces) => `${name} 仍保存着该客户的记忆：${why} 名称为：${spaces}`,
    tryAgain: '客户未被抹除。请稍后重新运行，或加上 --force 并自行到该服务删除。',
    unknown: '外部记忆服务保存的内容（如果该客户用过）：无法读取它的配置或数据库',
    subject: (client) => `外部记忆服务（${client}）`,
    reached: (name) => `${name} 响应正常`,
    failed: (name, why) => `无法使用 ${name}：${why}`,
    noSdk: (sdk) =>
      `尚未安装它的 SDK。请在 Steward 的安装位置运行 \`npm install --legacy-peer-deps ${sdk}\`（全局安装则加 -g），然后重启。`,
    noKey: (variable, client) => `请在 clients/${client}/.env 中设置 ${variable}。`,
    refusedKey: '密钥被拒绝。',
    silent: '未及时响应。',
    noTools: (tools) => `该服务器没有名为 ${tools} 的工具。`,
  },
);

export type ProviderMessages = typeof providerMessages.en;
