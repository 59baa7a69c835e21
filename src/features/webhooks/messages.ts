import { defineMessages } from '../../core/messages/language.ts';

export const webhookMessages = defineMessages(
  {
    sender: { github: 'GitHub', generic: 'any sender that signs with Standard Webhooks' },
    filter: (sender: string, events: string, match: string) =>
      `**What starts it?** ${events || 'Every event'} from ${sender}${match && `, where ${match}`}.`,
    input: '**Is the input stable?** It is whatever the sender posts, which is outside text.',
    created: (name: string, command: string) =>
      `The webhook **${name}** is ready. Its secret is never shown in a chat: an operator gets it, with the URL, by running \`${command}\` on the server.`,
    setUp: {
      github: "Enter both in the repository's Settings → Webhooks, and choose the events there.",
      generic: 'The sender signs each POST with this secret, as Standard Webhooks describes. See docs/events.md.',
    },
    noPublicUrl:
      'This URL works only on the server. Forward a public HTTPS address to that port with a reverse proxy or a tunnel, and set it as `public_url` in steward.yaml.',
    noPort: 'STEWARD_PORT is not set, so nothing may be listening. Set it in .env and restart.',
  },
  {
    sender: { github: 'GitHub', generic: '按 Standard Webhooks 签名的发送方' },
    filter: (sender, events, match) =>
      `**由什么触发？** 来自 ${sender} 的${events ? ` ${events} ` : '所有'}事件${match && `，条件是 ${match}`}。`,
    input: '**输入稳定吗？** 输入是发送方提交的内容，属于外部内容。',
    created: (name, command) =>
      `Webhook **${name}** 已创建。密钥不会在聊天中显示：请管理员在服务器上运行 \`${command}\`，获取密钥和地址。`,
    setUp: {
      github: '请把这两项填入仓库的 Settings → Webhooks，并在那里选择事件。',
      generic: '发送方须按 Standard Webhooks 用此密钥为每个 POST 请求签名，详见 docs/events.md。',
    },
    noPublicUrl:
      '此地址只能在服务器本机访问。请用反向代理或隧道把一个公网 HTTPS 地址转发到该端口，并在 steward.yaml 中将它设为 `public_url`。',
    noPort: '尚未设置 STEWARD_PORT，可能没有服务在监听。请在 .env 中设置后重启。',
  },
);
