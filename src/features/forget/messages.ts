import { defineMessages } from '../../core/messages/language.ts';

type Counts = Record<'entries' | 'messages' | 'versions', number>;

const plural = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const forgetMessages = defineMessages(
  {
    what: 'Say what to erase, as in `!forget home address`. You will see what matches first.',
    tooLong: (length: number, most: number) =>
      `That is ${length} characters, and \`!forget\` takes at most ${most}. Give a few distinctive words from one line: each message that holds them is erased whole.`,
    nothing: 'Nothing that you can erase from here holds all of those words in one line.',
    inDm: 'What matches is in your DM with me, to confirm there.',
    title: 'Erase for good?',
    buttons: { accept: 'Erase', decline: 'Cancel' },
    counts: (entries: number, messages: number, copies: number, conversations: number) =>
      `Memory entries: ${entries} · messages: ${messages} · undo copies: ${copies} · running conversations: ${conversations}. My answers to those messages and summaries of them go too. This cannot be undone.`,
    needsApprover: 'That is a lot, so an approver or an operator must confirm it.',
    backups: (days: number) =>
      `Automatic backups hold the words for about ${plural(days, 'more day')}, and other backups and exports until someone deletes them.`,
    manualBackups: 'Backups and exports hold the words until someone deletes them.',
    elsewhere:
      "A restore in this installation erases them again. The platform's own copies, and what people wrote where you cannot read, remain.",
    erasing: 'Erasing…',
    erased: ({ entries, messages, versions }: Counts) =>
      `Erased ${plural(entries, 'memory entry', 'memory entries')} and ${plural(messages, 'message')}, with my answers to them, their summaries, index entries and undo copies${versions ? `, and ${plural(versions, 'earlier version')} of files` : ''}.`,
    grewTooLarge:
      'Nothing was changed: more matches now than one member may erase. Use `!forget` again, and an approver can confirm it.',
    noLongerAllowed: 'You are no longer on the team here, so an approver or an operator must confirm this.',
    repeated: (count: number) => `Repeated ${plural(count, 'erasure')} that /forget made after the backup.`,
    clientErasedAgain: (id: string) =>
      `The client ${id} was erased after the backup, and has been erased again. To get it back, copy the backup to another folder and restore it into a new home.`,
  },
  {
    what: '请写上要抹除的内容，例如 `!forget 家庭住址`。会先列出匹配项让你确认。',
    tooLong: (length, most) =>
      `这段文字有 ${length} 个字符，\`!forget\` 最多接受 ${most} 个。请给出同一行里几个有特征的词，包含它们的消息会被整条抹除。`,
    nothing: '在你能抹除的内容里，没有哪一行同时包含这些词。',
    inDm: '匹配项已私聊发给你，请在那里确认。',
    title: '永久抹除？',
    buttons: { accept: '抹除', decline: '取消' },
    counts: (entries, messages, copies, conversations) =>
      `匹配到 ${entries} 条记忆、${messages} 条消息、${copies} 份撤销副本和 ${conversations} 段进行中的对话，我对这些消息的回答和相关摘要也会一并抹除。此操作无法撤销。`,
    needsApprover: '数量较多，需要审批人或管理员确认。',
    backups: (days) => `自动备份还会保留这些词约 ${days} 天，其他备份和导出则保留到有人删除为止。`,
    manualBackups: '备份和导出会保留这些词，直到有人删除它们。',
    elsewhere: '在本安装中恢复备份时会再次抹除。聊天平台自己的副本，以及别人在你看不到的地方写的内容仍然存在。',
    erasing: '正在抹除……',
    erased: ({ entries, messages, versions }) =>
      `已抹除 ${entries} 条记忆和 ${messages} 条消息，以及我对它们的回答、相关的摘要、索引和撤销副本${versions ? `，还有 ${versions} 个文件历史版本` : ''}。`,
    grewTooLarge: '没有做任何改动：现在的匹配项超出了一名成员可以抹除的数量。请再用一次 `!forget`，由审批人确认。',
    noLongerAllowed: '你已不在这里的团队中，需要审批人或管理员确认。',
    repeated: (count) => `已重新执行备份之后的 ${count} 次 /forget。`,
    clientErasedAgain: (id) =>
      `客户 ${id} 在备份之后已被抹除，现已再次抹除。如需找回，请把备份复制到别的文件夹，再恢复到新的主目录。`,
  },
);
