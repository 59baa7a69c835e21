import { defineMessages } from '../../core/messages/language.ts';

export const slackMessages = defineMessages(
  {
    submit: 'Send',
    cancel: 'Cancel',
    tryAgain: 'That did not go through, and nothing was changed. Please try again.',
    helpNote:
      'Slack allows no slash commands in threads, so `!command` works everywhere. Outside threads, `/steward command` works too.',
    whereToGet: 'Slack: create an app at https://api.slack.com/apps from `steward slack manifest`, and install it.',
    askReceiver: (isSet: boolean) =>
      `SLACK_APP_TOKEN (xapp-…), or the signing secret for HTTP (hidden; Enter ${isSet ? 'keeps it' : 'skips'}):`,
    noReceiver: {
      detail: 'SLACK_BOT_TOKEN is set, but Slack stays off without a way to receive messages.',
      fix: 'Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.',
    },
    noBotToken: (set: string) => ({
      detail: `${set} is set, but Slack stays off without SLACK_BOT_TOKEN.`,
      fix: "Copy it (xoxb-…) from the app's OAuth & Permissions page.",
    }),
    expectedExport: 'a Slack export: a whole ZIP, or a folder, with channels.json',
    manifestHelp: [
      'Print the manifest for creating the Slack app',
      "It uses Socket Mode, or HTTP when --url gives the bot's public HTTPS address.",
    ],
    fixes: {
      token: "Correct SLACK_BOT_TOKEN in the home's .env, or run `steward init`.",
      scope: 'Paste the output of `steward slack manifest` under App Manifest, then reinstall the app.',
      messagesTab: "In the Slack app's settings, open App Home and turn on the Messages Tab.",
      uploadsOff: "Ask the workspace's admin to allow file uploads, or to free some storage.",
      operatorId: (operator: string) =>
        `Check that ${operator}, under operators in steward.yaml, is an active member's id.`,
    },
  },
  {
    submit: '发送',
    cancel: '取消',
    tryAgain: '这次操作没有成功，也没有做任何更改。请再试一次。',
    helpNote: 'Slack 的消息列里不能用斜杠命令，`!命令` 在哪里都能用。消息列以外也可以用 `/steward 命令`。',
    whereToGet: 'Slack：在 https://api.slack.com/apps 用 `steward slack manifest` 的输出创建应用并安装。',
    askReceiver: (isSet) =>
      `SLACK_APP_TOKEN（xapp-…），或 HTTP 模式的签名密钥（输入不显示，回车${isSet ? '保留现有的' : '跳过'}）：`,
    noReceiver: {
      detail: '已设置 SLACK_BOT_TOKEN，但还无法接收消息，Slack 不会启用。',
      fix: '请设置 SLACK_APP_TOKEN（Socket Mode）或 SLACK_SIGNING_SECRET（HTTP）。',
    },
    noBotToken: (set) => ({
      detail: `已设置 ${set}，但缺少 SLACK_BOT_TOKEN，Slack 不会启用。`,
      fix: '请从应用的 OAuth & Permissions 页面复制（xoxb-…）。',
    }),
    expectedExport: 'Slack 的导出（完整的 ZIP 或文件夹，内有 channels.json）',
    manifestHelp: [
      '输出用于创建 Slack 应用的清单',
      '默认使用 Socket Mode；用 --url 给出机器人的公网 HTTPS 地址则改用 HTTP。',
    ],
    fixes: {
      token: '请更正主目录 .env 中的 SLACK_BOT_TOKEN，或运行 `steward init`。',
      scope: '把 `steward slack manifest` 的输出粘贴到 App Manifest 页面，然后重新安装应用。',
      messagesTab: '在 Slack 应用的设置里打开 App Home，启用 Messages Tab。',
      uploadsOff: '请工作区管理员允许上传文件，或腾出存储空间。',
      operatorId: (operator) => `请确认 steward.yaml 的 operators 中的 ${operator} 是一位有效成员的 ID。`,
    },
  },
);
