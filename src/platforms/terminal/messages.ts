import { defineMessages } from '../../core/messages/language.ts';

export const terminalMessages = defineMessages(
  {
    welcome: 'Steward is listening. /help lists the commands, Ctrl-C stops a reply, and /exit leaves.',
    working: 'Working…',
    choose: 'Type one to choose:',
    noSuchChoice: (typed: string) => `${typed} is not an open choice. /approvals lists what waits.`,
    answerHint: '(an empty line goes back)',
    answerMissing: (typed: string, question: string) => `${typed} needs an answer on the same line: ${question}`,
    nothingChosen: 'Nothing was chosen.',
    replaced: 'That message now reads:',
    withdrawn: 'The unfinished message was withdrawn.',
    stopping: 'Stopping. Ctrl-C again leaves the chat.',
    notSent: (reason: string) => `That was not sent: ${reason}`,
    closed: 'The bot has stopped. Run `steward chat` to carry on.',
    fileSaved: (file: string) => `Saved as ${file}`,
  },
  {
    welcome: 'Steward 已就绪。输入 /help 查看命令，Ctrl-C 停止回复，/exit 退出。',
    working: '处理中…',
    choose: '输入其中一项来选择：',
    noSuchChoice: (typed) => `${typed} 不是可选项。输入 /approvals 查看待审批事项。`,
    answerHint: '（直接回车可返回）',
    answerMissing: (typed, question) => `请在 ${typed} 的同一行写上回答：${question}`,
    nothingChosen: '未作选择。',
    replaced: '这条消息已更新为：',
    withdrawn: '那条未写完的消息已撤回。',
    stopping: '正在停止。再按一次 Ctrl-C 退出。',
    notSent: (reason) => `没有发送成功：${reason}`,
    closed: '机器人已停止。运行 `steward chat` 可继续对话。',
    fileSaved: (file) => `已保存到 ${file}`,
  },
);
