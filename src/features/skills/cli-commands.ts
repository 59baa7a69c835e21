import { type ChatInput, chatInput, runChatCommand, withChatInput } from '../../core/cli/chat-command.ts';
import type { CliCommand, Invocation } from '../../core/cli/command.ts';
import { defineRequest, type LockOwner, requireClient, TERMINAL_OPERATOR } from '../../core/cli/request.ts';
import { ingressMessages } from '../../core/messages/ingress.ts';
import { UserError } from '../../core/util/errors.ts';
import type { SkillsContext } from './commands/context.ts';
import { skillMessages } from './messages.ts';

/** A CLI command works on the shared library, and with `--client` on that client's too. */
export function skillsContextOf({ app, contextFor }: LockOwner, { client: id, cwd }: ChatInput): SkillsContext {
  const client = id ? requireClient(app, id) : app.anyClient();
  if (!client) throw new UserError(ingressMessages[app.settings.install.language].noClients);
  const libraries = [...(id ? [client.library] : []), client.library.parent];
  return { ...contextFor(client), by: TERMINAL_OPERATOR, libraries, places: [], cwd };
}

export const skillsRequest = defineRequest({
  name: 'skills',
  input: chatInput,
  run: async (owner, input) =>
    (await (await import('./commands/run.ts')).runSkills(skillsContextOf(owner, input), input.args)) ?? '',
});

export const patchSkillRequest = defineRequest({
  name: 'patchSkill',
  input: chatInput,
  run: async (owner, input) =>
    (await import('./commands/export.ts')).patchOf(skillsContextOf(owner, input), input.args).text,
});

// Not `print`, which would remove carriage returns. A patch holds no other control character but tabs and newlines.
const printPatch = (invocation: Invocation) =>
  withChatInput(invocation, async (call, request) => void process.stdout.write(await call(patchSkillRequest, request)));

const indented = (markdown: string[]) => markdown.map((line) => `  ${line.replaceAll('`', '')}`);

export const skillsCli: CliCommand[] = [
  {
    name: 'skills',
    usage: '[WORDS…] [--client ID]',
    mirrorsChat: true,
    help: {
      en: [
        'List, review, promote and roll back skills',
        "It works on the shared library, and with --client on that client's too. WORDS are one of:",
        ...indented([...skillMessages.en.help, 'check DIR: check SKILL.md files']),
      ],
      zh: [
        '查看、审核、启用和回滚技能',
        '默认操作共享技能库；--client 会加上该客户的技能库。WORDS 可以是：',
        ...indented([...skillMessages.zh.help, 'check DIR：检查 SKILL.md 文件']),
      ],
    },
    load: async () => ({ run: (invocation) => runChatCommand(invocation, skillsRequest) }),
  },
  {
    name: 'skills check',
    usage: 'DIR [--json]',
    help: {
      en: [
        'Check every SKILL.md under a folder',
        'A file that cannot be loaded makes the exit status 1. --json prints one array, and exits with 0 even then.',
      ],
      zh: ['检查文件夹下的所有 SKILL.md', '有文件无法加载时退出码为 1。--json 输出一个数组，此时退出码仍为 0。'],
    },
    load: () => import('./cli/check.ts'),
  },
  {
    name: 'skills search',
    usage: '[--dir DIR] [--client ID] [--limit N] [--json] [QUERY…]',
    help: {
      en: [
        'Search skills as the agent does',
        "It searches the shared library, with --client that client's too, or with --dir every SKILL.md under DIR.",
        'Without QUERY it reads one query a line from stdin. --limit is 5 unless given. --json prints one array a query.',
      ],
      zh: [
        '用与助手相同的方式搜索技能',
        '默认搜索共享技能库；--client 会加上该客户的技能库；--dir 则搜索 DIR 下的所有 SKILL.md。',
        '不给 QUERY 时从标准输入读取，每行一个查询。--limit 默认为 5。--json 为每个查询输出一个数组。',
      ],
    },
    load: () => import('./cli/search.ts'),
  },
  {
    name: 'skills patch',
    usage: 'CANDIDATE [--client ID]',
    help: {
      en: ['Print a candidate as a patch for git apply', 'Its paths start at the home.'],
      zh: ['把候选输出为可供 git apply 使用的补丁', '补丁中的路径从主目录算起。'],
    },
    load: async () => ({ run: printPatch }),
  },
];
