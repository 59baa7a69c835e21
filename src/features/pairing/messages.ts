import { defineMessages } from '../../core/messages/language.ts';

const ROLE_EN = { operator: 'an operator', member: 'a member', approver: 'an approver', guest: 'a guest' };
const ROLE_ZH = { operator: '管理员', member: '成员', approver: '审批人', guest: '访客' };
type Role = keyof typeof ROLE_EN;

export const pairCliMessages = defineMessages(
  {
    roles: {
      operator: 'every client and every decision',
      member: 'your team: may DM about one client',
      approver: 'decides for one client',
      guest: "one of the client's own people",
    },
    askRole: 'Which role?',
    askClient: 'For which client?',
    roleNeeded: 'Say what they become: --role operator, or --client ID with --role member, approver or guest.',
    clientNeeded: (role: Role, ids: string[]) =>
      `To make ${ROLE_EN[role]}, add --client ID. ${ids.length ? `Clients: ${ids.join(', ')}.` : 'There is no client yet.'}`,
    operatorHasNoClient: 'An operator has every client. Leave out --client, or choose another --role.',
    nobodyWaits: 'Nobody is waiting. A stranger gets a pairing code by sending the bot a DM.',
    howToPair: 'Let someone in with `steward pair CODE`.',
    paired: (who: string, role: Role, client?: string) =>
      `${who} is now ${ROLE_EN[role]}${client ? ` of ${client}` : ''}.`,
  },
  {
    roles: {
      operator: '管理员：负责所有客户和所有决定',
      member: '成员：自己团队的人，可就某个客户私信机器人',
      approver: '审批人：为某个客户审批',
      guest: '访客：客户方的人',
    },
    askRole: '设为哪种角色？',
    askClient: '属于哪个客户？',
    roleNeeded: '请指定角色：--role operator，或 --client ID 加上 --role member、approver 或 guest。',
    clientNeeded: (role, ids) =>
      `设为${ROLE_ZH[role]}需要加上 --client ID。${ids.length ? `现有客户：${ids.join('、')}。` : '目前还没有客户。'}`,
    operatorHasNoClient: '管理员负责所有客户。请去掉 --client，或换一个 --role。',
    nobodyWaits: '没有人在等待配对。陌生人私信机器人后会收到配对码。',
    howToPair: '运行 `steward pair CODE` 即可批准。',
    paired: (who, role, client) => `${who} 现在是${client ? ` ${client} 的` : ''}${ROLE_ZH[role]}。`,
  },
);
