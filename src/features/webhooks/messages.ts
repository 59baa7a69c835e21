import { defineMessages } from '../../core/messages/language.ts';

export const eventMessages = defineMessages(
  {
    sender: { github: 'GitHub', generic: 'any sender that signs with Standard Webhooks' },
    filter: (sender: string, events: string, match: string) =>
      `**What starts it?** ${events || 'Every event'} from ${sender}${match && `, where ${match}`}.`,
    created: (name: string, command: string) =>
      `The webhook **${name}** is ready. Its secret is never shown in a chat: an operator gets it, with the URL, by running \`${command}\` on the server.`,
    onlyAtCli: (command: string) => `A secret is never shown in a chat. Run \`${command}\` on the server.`,
    notWebhook: (name: string) => `${name} is not a webhook, so it has no secret.`,
    onlyEvents: 'Only events start a webhook, so it takes no time, digest or watch. Make another schedule for that.',
    setUp: {
      github: "Enter both in the repository's Settings → Webhooks, and choose the events there.",
      generic: 'The sender signs each POST with this secret, as Standard Webhooks describes. See docs/events.md.',
    },
    noPublicUrl:
      'This URL works only on the server. Forward a public HTTPS address to that port with a reverse proxy or a tunnel, and set it as `public_url` in steward.yaml.',
    noPort: 'STEWARD_PORT is not set, so nothing may be listening. Set it in .env and restart.',
    noText: 'The page has no text to watch. It may need JavaScript.',
    tooDeep: 'The page is too deeply nested to read.',
    badFeed: 'The feed is not well formed.',
    longFeed: (most: number) => `The feed has more than ${most} entries.`,
    noLongerFeed: 'The address gave a feed before, and now gives something else.',
  },
  {
    sender: { github: 'GitHub', generic: '按 Standard Webhooks 签名的发送方' },
    filter: (sender, events, match) =>
      `**由什么触发？** 来自 ${sender} 的${events ? ` ${events} ` : '所有'}事件${match && `，条件是 ${match}`}。`,
    created: (name, command) =>
      `Webhook **${name}** 已创建。密钥不会在聊天中显示：请管理员在服务器上运行 \`${command}\`，获取密钥和地址。`,
    onlyAtCli: (command) => `密钥不会在聊天中显示。请在服务器上运行 \`${command}\`。`,
    notWebhook: (name) => `${name} 不是 Webhook，没有密钥。`,
    onlyEvents: 'Webhook 只由事件触发，不能设置时间、摘要或监测。如有需要，请另建一个定时任务。',
    setUp: {
      github: '请把这两项填入仓库的 Settings → Webhooks，并在那里选择事件。',
      generic: '发送方须按 Standard Webhooks 用此密钥为每个 POST 请求签名，详见 docs/events.md。',
    },
    noPublicUrl:
      '此地址只能在服务器本机访问。请用反向代理或隧道把一个公网 HTTPS 地址转发到该端口，并在 steward.yaml 中将它设为 `public_url`。',
    noPort: '尚未设置 STEWARD_PORT，可能没有服务在监听。请在 .env 中设置后重启。',
    noText: '页面没有可监测的文字，可能需要 JavaScript 才能显示。',
    tooDeep: '页面嵌套过深，无法读取。',
    badFeed: '订阅源的格式有误。',
    longFeed: (most) => `订阅源的条目超过了 ${most} 条。`,
    noLongerFeed: '该地址之前是订阅源，现在返回的却是其他内容。',
  },
);
