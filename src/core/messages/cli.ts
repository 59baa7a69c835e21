import { backupMessages } from '../../features/backup/messages.ts';
import { skillMessages } from '../../features/skills/messages.ts';
import { defineMessages } from './language.ts';

const ROLE_EN = { operator: 'an operator', member: 'a member', approver: 'an approver', guest: 'a guest' };
const ROLE_ZH = { operator: '管理员', member: '成员', approver: '审批人', guest: '访客' };
type Role = keyof typeof ROLE_EN;

const indented = (markdown: string[]) => markdown.map((line) => `  ${line.replaceAll('`', '')}`);

export const cliMessages = defineMessages(
  {
    about: 'Steward is a self-hosted AI agent in Slack and Telegram for people who serve several clients.',
    moreHelp: 'Add --help to a command for more. The home is STEWARD_HOME, or ~/.steward.',
    /** The first line is the summary. */
    help: {
      start: [
        'Run the bot',
        'With no Slack or Telegram token it opens the terminal chat. STEWARD_LOG sets the log level.',
        '--shard makes a new home a worker, which holds some of the clients of a gateway on the same Redis.',
      ],
      chat: [
        'Talk to the bot in this terminal',
        'It joins the running bot, or runs one without Slack and Telegram. --client switches client first.',
        'With piped input each line is one message, and the answers go to stdout.',
      ],
      init: [
        'Set up the model key, the platforms and the first operator',
        'It asks for what the flags do not give, and is safe to run again. Without a terminal it asks nothing.',
      ],
      pair: [
        'Let in someone who got a pairing code, or list who waits',
        'ROLE is operator, member, approver or guest. All but operator need --client; --client alone means member.',
      ],
      audit: [
        'Check how memory, skills and automation are kept',
        'It answers five questions with findings and fixes, and calls no model. A problem makes the exit status 1.',
      ],
      dashboard: ['Print a link that signs you in to the dashboard', 'The bot must be running. The link works once.'],
      doctor: [
        'Check the tokens, the model, Redis and the configuration',
        'Each problem comes with its fix, and makes the exit status 1. --json prints one array.',
        "--live also posts, streams, uploads and shows a card in the operator's DM, then deletes it all, and has each",
        'model make a tool call. It says first what that costs, takes under a minute, and is safe while the bot runs.',
      ],
      import: [
        'Move in from Hermes, OpenClaw, a Slack or Telegram export, or Markdown',
        'KIND is hermes, openclaw, slack, telegram or markdown. The source is never changed, and importing twice adds',
        'nothing. Skills arrive in staging, schedules paused and MCP servers off. --dry-run only reports.',
        '--channels names further chats to bring, with commas between; "all" is every public one. What was private',
        "goes to --owner alone. --agent chooses one of OpenClaw's agents.",
      ],
      'history import': [
        "Bring old chats into a client's history",
        'FILE is JSON Lines of {id, thread, at, speaker, text}, or - for stdin. Importing twice adds nothing.',
        'Only the team can recall them, unless --audience is shared. A time with no zone is in --timezone, or else',
        "the client's. --date-order says how to read 01/02/2024.",
      ],
      recall: [
        "Search a client's history and notes",
        'Without QUERY it reads one query a line from stdin. It sees what a team channel sees, and no DMs.',
        '--limit is 10 unless given. --json prints one array for each query, best first.',
      ],
      'schedules next': [
        'Print the next firings of a cron expression',
        'One UTC time a line: three, from now, in UTC, unless the flags say otherwise.',
      ],
      schedules: [
        "List and manage a client's schedules",
        'WORDS are show, history, pause, resume, run, dry-run, stop or delete and an id, or edit ID FIELD VALUE.',
        "secret ID prints a webhook's URL and secret.",
      ],
      'skills test': [
        "Replay a skill's cases, and exit with 1 unless all pass",
        "NAME is a live skill, or a candidate's id. --client adds that client's cases to the skill's own. It calls the model.",
      ],
      'skills evolve': [
        'Search for a better version of a skill, and stage it if it wins on held-out cases',
        "--client adds that client's cases. Run it again to resume, or add stop after NAME to end it. It calls the model.",
      ],
      'skills patch': ['Print a candidate as a patch for git apply', 'Its paths start at the home.'],
      'skills check': [
        'Check every SKILL.md under a folder',
        'A file that cannot be loaded makes the exit status 1. --json prints one array, and exits with 0 even then.',
      ],
      'skills search': [
        'Search skills as the agent does',
        "It searches the shared library, with --client that client's too, or with --dir every SKILL.md under DIR.",
        'Without QUERY it reads one query a line from stdin. --limit is 5 unless given. --json prints one array a query.',
      ],
      skills: [
        'List, review, promote and roll back skills',
        "It works on the shared library, and with --client on that client's too. WORDS are one of:",
        ...indented([...skillMessages.en.help, 'check DIR: check SKILL.md files']),
      ],
      'mcp login': [
        'Log a client in to an MCP server that uses OAuth',
        'It prints an address to open. With the browser on another machine, paste the address where it ends up.',
      ],
      'mcp logout': ["Delete a client's tokens for an MCP server", 'A running bot stops using them at once.'],
      pause: ['Pause all work, or that of one client', 'Messages are kept, and the pause outlasts a restart.'],
      resume: ['Lift the pause of everything, or that of one client'],
      statement: [
        "Print a month's cost by client as CSV",
        'MONTH is YYYY-MM or last; without it, this month. --out writes a file.',
      ],
      ...backupMessages.en.help,
      'slack manifest': [
        'Print the manifest for creating the Slack app',
        "It uses Socket Mode, or HTTP when --url gives the bot's public HTTPS address.",
      ],
    },
    unknownCommand: (typed: string, known: string[]) => `Unknown command "${typed}". Try: ${known.join(', ')}.`,
    unknownFlag: (flag: string, command: string) => `Unknown flag ${flag}. See \`${command} --help\`.`,
    repeatedFlag: (flag: string) => `${flag} was given twice.`,
    takesNoValue: (flag: string) => `${flag} takes no value.`,
    needsValue: (flag: string, value: string) => `${flag} needs a value: ${flag} ${value}`,
    unexpectedOperand: (typed: string, command: string) => `Unexpected "${typed}". See \`${command} --help\`.`,
    missingArgument: (name: string, command: string) => `${name} is missing. See \`${command} --help\`.`,
    notOneOf: (name: string, typed: string, known: readonly string[]) =>
      `${name} cannot be "${typed}". Use one of: ${known.join(', ')}.`,
    unknownClient: (typed: string, ids: string[]) =>
      `There is no client "${typed}". ${ids.length ? `Clients: ${ids.join(', ')}.` : 'Add a folder under clients/.'}`,

    home: (home: string) => `Home: ${home}`,
    alreadyRunning:
      'Steward is already running in this home, as `steward start` or `steward chat`. Stop that one first, ' +
      'talk to it with `steward chat`, or set another STEWARD_HOME.',
    homeBusy: (home: string) =>
      `Another Steward process is already running in ${home} and does not answer. Finish or stop it, then try again.`,
    noAnswer: 'The bot stopped before it answered. Check whether the change was made, then try again.',
    chatInstead: 'Slack and Telegram are not connected, so this is the terminal chat. `steward init` connects them.',
    howToConnect:
      'Slack and Telegram are not connected. Talk to the bot with `steward chat`. To connect, run `steward init`, ' +
      'or set TELEGRAM_BOT_TOKEN, or SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and restart.',

    whereToGetModelKey: 'Steward needs an Anthropic API key, from https://console.anthropic.com/settings/keys',
    askSecret: (name: string, isSet: boolean) =>
      `${name} (hidden; Enter ${isSet ? 'keeps the current one' : 'skips'}):`,
    saveAnyway: 'Save it anyway?',
    saved: (name: string) => `Saved ${name} in .env.`,
    overridden: (name: string) => `Saved ${name} in .env, but the ${name} in your environment overrides it.`,
    askLanguage: (current: string) => `Language / 语言, en or zh [${current}]:`,
    askZone: (current: string) => `Time zone [${current}]:`,
    badZone: (typed: string) => `"${typed}" is not a time zone. Use a name such as Europe/London or Asia/Shanghai.`,
    askOperator: "The first operator's id, such as slack:U012AB3CD or telegram:7001 (Enter pairs by DM instead):",
    badOperator: (typed: string) => `"${typed}" is not a person's id. Write it like slack:U012AB3CD or telegram:7001.`,
    operators: (people: string[]) => `Operators: ${people.join(', ')}`,
    invite: 'To become the operator, start the bot and send it this code by DM within an hour. Keep it to yourself.',
    ready: 'Ready. Run `steward start`, or restart the bot if it is running.',
    notReady: 'Set-up is not finished. Fix what is marked ✗, then run `steward init` again.',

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

    noSuchFile: (file: string) => `There is no file "${file}".`,
    notAFile: (file: string) => `"${file}" is a folder. Give one file at a time.`,
    skippedLine: (line: number, cause: string) => `Skipped line ${line}: ${cause}`,
    importFaults: {
      notObject: (start: string) => `it is not a JSON object: ${start}`,
      badJson: (complaint: string) => `it is not valid JSON: ${complaint}`,
      tooLong: () => 'it is too long to be one message.',
      missing: (field: string) => `"${field}" is missing or empty.`,
      notText: (field: string) => `"${field}" must be text, not a list or an object.`,
      badDate: (date: string) => `"${date}" cannot be read as a date. Write it like 2023-05-08 13:56.`,
      ambiguousDate: (date: string) =>
        `"${date}" could be more than one date. Run again with --date-order dmy or --date-order mdy.`,
      ambiguousZone: (date: string) =>
        `several zones share the name in "${date}". Run again with --timezone, such as America/Chicago.`,
    },
    importProgress: (count: number) => `Read ${count} messages…`,
    reusedIds: (count: number) => `Added with an id that a different message also has: ${count}. Both are kept.`,
    otherAudience: (count: number, audience: string) =>
      `Imported before for another audience, and not changed to ${audience}: ${count}.`,
    imported: (added: number, known: number, skipped: number) =>
      `${added} added, ${known} already there, ${skipped} skipped.`,
    nothingImported: 'No message could be read. Each line should be a JSON object of {id, thread, at, speaker, text}.',
    indexing: 'Indexing for search…',
    badLimit: (typed: string, most: number) => `--limit cannot be "${typed}". Use a whole number from 1 to ${most}.`,
    typeQueries: 'Type one query a line. Ctrl-D ends.',
    nothingFound: (query: string) => `Nothing found for "${query}".`,
    noSuchFolder: (folder: string) => `There is no folder "${folder}".`,
    noSkillFiles: (folder: string) => `There is no SKILL.md under "${folder}".`,
    dirOrClient: 'Give --dir or --client, not both.',
    skippedSkill: (file: string, reason: string) => `Skipped ${file}: ${reason}`,
    skillsChecked: (count: number, warned: number, broken: number) =>
      `${count} checked: ${warned} with warnings, ${broken} broken.`,

    fix: (fix: string) => `Fix: ${fix}`,
    configuration: 'Configuration',
    clientCount: (count: number) => `valid, with ${count} ${count === 1 ? 'client' : 'clients'}`,
    problemCount: (count: number) => `${count || 'No'} ${count === 1 ? 'problem' : 'problems'} found.`,
    embeddedQueue: 'REDIS_URL is not set, so the embedded queue is used',
    editFile: (file: string, line: number) => `Edit line ${line} of ${file}`,
    repairSkill: 'Correct the file. Until then the skill is not offered.',
    checkFailed: (reason: string) => ({
      detail: `The check could not run: ${reason}`,
      fix: "Check this service's variables and the network, then try again.",
    }),
    noHome: { detail: 'The home does not exist yet.', fix: 'Run `steward init`, or correct STEWARD_HOME.' },
    noProviderKey: (variable: string) => ({
      detail: `${variable} is not set.`,
      fix: "Set it in the environment, in the home's .env or in the client's.",
    }),
    unpriced: {
      detail: 'This model has no price, so it counts as the dearest and caps are reached early.',
      fix: 'Set its price, or `free: true` on its provider.',
    },
    noModelKey: {
      detail: 'ANTHROPIC_API_KEY is not set.',
      fix: "Set it in the environment or in the home's .env, or run `steward init --anthropic-key KEY`. To do without, name another provider's models as models.main, helper and judge.",
    },
    noPlatform: {
      detail: 'Neither is connected, so only the terminal chat works.',
      fix: 'Give `steward init` a --telegram-token, or a --slack-bot-token and a --slack-app-token.',
    },
    noOperator: {
      detail: 'There is no operator in Slack or Telegram.',
      fix: 'Run `steward init`, or DM the bot and run `steward pair CODE` with the code it gives you.',
    },
    exposed: (file: string) => ({
      detail: 'It holds secrets, and other users of this machine have access to it.',
      fix: `chmod 600 '${file.replaceAll("'", "'\\''")}'`,
    }),
  },
  {
    about: 'Steward 是自托管的 Slack 和 Telegram AI 助手，适合同时服务多个客户的人。',
    moreHelp: '在命令后加 --help 查看详情。主目录由 STEWARD_HOME 指定，默认为 ~/.steward。',
    help: {
      start: [
        '运行机器人',
        '没有 Slack 或 Telegram 令牌时会打开终端对话。日志级别由 STEWARD_LOG 设置。',
        '--shard 会把一个新的主目录设为分片，承载同一 Redis 上网关的部分客户。',
      ],
      chat: [
        '在终端里与机器人对话',
        '连接正在运行的机器人；若没有，则启动一个不连 Slack 和 Telegram 的。--client 会先切换客户。',
        '通过管道输入时，每行是一条消息，回答写到标准输出。',
      ],
      init: ['设置模型密钥、聊天平台和第一位管理员', '参数没给出的内容会逐项询问，可以重复运行。没有终端时不会提问。'],
      pair: [
        '批准持有配对码的人，或列出正在等待的人',
        'ROLE 可以是 operator、member、approver 或 guest。除 operator 外都需要 --client；只给 --client 即为 member。',
      ],
      audit: ['审计记忆、技能和自动化', '回答五个问题，列出发现和解决办法，不调用模型。有问题时退出码为 1。'],
      dashboard: ['输出控制台的登录链接', '机器人必须正在运行。链接只能使用一次。'],
      doctor: [
        '检查令牌、模型、Redis 和配置',
        '每个问题都附有解决办法；有问题时退出码为 1。--json 输出一个数组。',
        '--live 还会在管理员的私信里发消息、流式更新、上传文件、显示卡片并随即删除，再让每个模型调用一次工具。',
        '它会先说明费用，一分钟内结束，机器人运行时也可以使用。',
      ],
      import: [
        '从 Hermes、OpenClaw、Slack 或 Telegram 的导出、Markdown 文件夹迁入',
        'KIND 是 hermes、openclaw、slack、telegram 或 markdown。不会改动来源，重复导入不会多出内容。',
        '技能进入待审核区，定时任务处于暂停状态，MCP 服务器不启用。--dry-run 只报告，不导入。',
        '--channels 指明还要导入的聊天，用逗号分隔，all 表示所有公开频道。原本私密的内容只有 --owner 可见。',
        '--agent 选择 OpenClaw 的某个 agent。',
      ],
      'history import': [
        '把旧的聊天记录导入某个客户的历史',
        'FILE 是每行一个 {id, thread, at, speaker, text} 的 JSON Lines 文件，- 表示标准输入。重复导入不会多出记录。',
        '默认只有团队能搜到，--audience shared 则客户方也能搜到。没写时区的时间按 --timezone 或该客户的时区理解。',
        '--date-order 指定 01/02/2024 这类日期的读法。',
      ],
      recall: [
        '搜索某个客户的历史和笔记',
        '不给 QUERY 时从标准输入读取，每行一个查询。可见范围与团队频道相同，不含私信。',
        '--limit 默认为 10。--json 为每个查询输出一个数组，最相关的在前。',
      ],
      'schedules next': ['列出 cron 表达式接下来的触发时间', '每行一个 UTC 时间；默认从现在起、按 UTC 列出三个。'],
      schedules: [
        '列出和管理客户的定时任务',
        'WORDS 可以是 show、history、pause、resume、run、dry-run、stop、delete 加编号，或 edit 编号 字段 新值。',
        'secret 编号 会显示 Webhook 的地址和密钥。',
      ],
      'skills test': [
        '重放技能的用例；只要有一个没通过，退出码就是 1',
        'NAME 是现行技能的名称或候选编号。--client 会在技能自带的用例之外加上该客户的用例。此命令会调用模型。',
      ],
      'skills evolve': [
        '为技能搜索更好的版本；在留出用例上胜出才提交审核',
        '--client 会加上该客户的用例。再次运行可以继续，在 NAME 后加 stop 可以结束。此命令会调用模型。',
      ],
      'skills patch': ['把候选输出为可供 git apply 使用的补丁', '补丁中的路径从主目录算起。'],
      'skills check': [
        '检查文件夹下的所有 SKILL.md',
        '有文件无法加载时退出码为 1。--json 输出一个数组，此时退出码仍为 0。',
      ],
      'skills search': [
        '用与助手相同的方式搜索技能',
        '默认搜索共享技能库；--client 会加上该客户的技能库；--dir 则搜索 DIR 下的所有 SKILL.md。',
        '不给 QUERY 时从标准输入读取，每行一个查询。--limit 默认为 5。--json 为每个查询输出一个数组。',
      ],
      skills: [
        '查看、审核、启用和回滚技能',
        '默认操作共享技能库；--client 会加上该客户的技能库。WORDS 可以是：',
        ...indented([...skillMessages.zh.help, 'check DIR：检查 SKILL.md 文件']),
      ],
      'mcp login': [
        '为客户登录使用 OAuth 的 MCP 服务器',
        '它会输出一个要打开的地址。如果浏览器在另一台机器上，请粘贴最后跳转到的地址。',
      ],
      'mcp logout': ['删除客户在某个 MCP 服务器上的令牌', '正在运行的机器人会立即停用这些令牌。'],
      pause: ['暂停全部工作，或某个客户的工作', '消息会保留，重启后暂停依然有效。'],
      resume: ['解除全部暂停，或某个客户的暂停'],
      statement: ['以 CSV 输出某月各客户的费用', 'MONTH 写成 YYYY-MM 或 last，默认为本月。--out 写入文件。'],
      ...backupMessages.zh.help,
      'slack manifest': [
        '输出用于创建 Slack 应用的清单',
        '默认使用 Socket Mode；用 --url 给出机器人的公网 HTTPS 地址则改用 HTTP。',
      ],
    },
    unknownCommand: (typed, known) => `没有“${typed}”这个命令。可用命令：${known.join('、')}。`,
    unknownFlag: (flag, command) => `没有 ${flag} 这个参数。请查看 \`${command} --help\`。`,
    repeatedFlag: (flag) => `${flag} 给了两次。`,
    takesNoValue: (flag) => `${flag} 不需要值。`,
    needsValue: (flag, value) => `${flag} 需要一个值：${flag} ${value}`,
    unexpectedOperand: (typed, command) => `多出了“${typed}”。请查看 \`${command} --help\`。`,
    missingArgument: (name, command) => `缺少 ${name}。请查看 \`${command} --help\`。`,
    notOneOf: (name, typed, known) => `${name} 不能是“${typed}”。可选值：${known.join('、')}。`,
    unknownClient: (typed, ids) =>
      `没有“${typed}”这个客户。${ids.length ? `现有客户：${ids.join('、')}。` : '请在 clients/ 下新建文件夹。'}`,

    home: (home) => `主目录：${home}`,
    alreadyRunning:
      '这个主目录里已有 Steward 在运行（`steward start` 或 `steward chat`）。' +
      '请先停止它，或用 `steward chat` 与它对话，或另设 STEWARD_HOME。',
    homeBusy: (home) => `另一个 Steward 进程正在使用 ${home}，且没有响应。请等它结束或将它停止后再试。`,
    noAnswer: '机器人还没答复就停止了。请确认改动是否已生效，然后再试。',
    chatInstead: '尚未连接 Slack 和 Telegram，已进入终端对话。运行 `steward init` 可以连接。',
    howToConnect:
      '尚未连接 Slack 和 Telegram，可以先用 `steward chat` 对话。如需连接，请运行 `steward init`，' +
      '或设置 TELEGRAM_BOT_TOKEN，或设置 SLACK_BOT_TOKEN 和 SLACK_APP_TOKEN，然后重启。',

    whereToGetModelKey: 'Steward 需要 Anthropic API 密钥，可在 https://console.anthropic.com/settings/keys 获取',
    askSecret: (name, isSet) => `${name}（输入不显示，回车${isSet ? '保留现有的' : '跳过'}）：`,
    saveAnyway: '仍要保存吗？',
    saved: (name) => `已将 ${name} 保存到 .env。`,
    overridden: (name) => `已将 ${name} 保存到 .env，但环境变量里的 ${name} 会覆盖它。`,
    askLanguage: (current) => `语言 / Language，en 或 zh [${current}]：`,
    askZone: (current) => `时区 [${current}]：`,
    badZone: (typed) => `“${typed}”不是有效的时区。请使用 Asia/Shanghai、Europe/London 这样的名称。`,
    askOperator: '第一位管理员的 ID，如 slack:U012AB3CD 或 telegram:7001（回车则改用私信配对）：',
    badOperator: (typed) => `“${typed}”不是用户 ID。请写成 slack:U012AB3CD 或 telegram:7001 的形式。`,
    operators: (people) => `管理员：${people.join('、')}`,
    invite: '启动机器人，并在一小时内把下面的配对码私信发给它，即可成为管理员。请勿告诉他人。',
    ready: '设置完成。请运行 `steward start`；如果机器人正在运行，请重启。',
    notReady: '设置尚未完成。请解决标有 ✗ 的问题，再运行一次 `steward init`。',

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

    noSuchFile: (file) => `找不到文件“${file}”。`,
    notAFile: (file) => `“${file}”是文件夹，请一次给一个文件。`,
    skippedLine: (line, cause) => `已跳过第 ${line} 行：${cause}`,
    importFaults: {
      notObject: (start) => `不是 JSON 对象：${start}`,
      badJson: (complaint) => `JSON 格式有误：${complaint}`,
      tooLong: () => '内容太长，不像是一条消息。',
      missing: (field) => `“${field}”缺失或为空。`,
      notText: (field) => `“${field}”应为文本，不能是列表或对象。`,
      badDate: (date) => `无法识别日期“${date}”。请写成 2023-05-08 13:56 的形式。`,
      ambiguousDate: (date) =>
        `“${date}”有多种读法。请加上 --date-order dmy（日在前）或 --date-order mdy（月在前）重新运行。`,
      ambiguousZone: (date) => `“${date}”中的时区缩写有多种含义。请加上 --timezone（如 Asia/Shanghai）重新运行。`,
    },
    importProgress: (count) => `已读取 ${count} 条消息…`,
    reusedIds: (count) => `有 ${count} 条新消息的 id 与其他消息相同，均已保留。`,
    otherAudience: (count, audience) => `有 ${count} 条消息此前已按其他可见范围导入，未改为 ${audience}。`,
    imported: (added, known, skipped) => `新增 ${added} 条，已存在 ${known} 条，跳过 ${skipped} 条。`,
    nothingImported: '没有读到任何消息。每行应为一个 {id, thread, at, speaker, text} 形式的 JSON 对象。',
    indexing: '正在建立搜索索引…',
    badLimit: (typed, most) => `--limit 不能是“${typed}”。请使用 1 到 ${most} 的整数。`,
    typeQueries: '每行输入一个查询，按 Ctrl-D 结束。',
    nothingFound: (query) => `没有找到与“${query}”相关的内容。`,
    noSuchFolder: (folder) => `找不到文件夹“${folder}”。`,
    noSkillFiles: (folder) => `“${folder}”下没有 SKILL.md。`,
    dirOrClient: '--dir 和 --client 只能给一个。',
    skippedSkill: (file, reason) => `已跳过 ${file}：${reason}`,
    skillsChecked: (count, warned, broken) => `共检查 ${count} 个：${warned} 个有警告，${broken} 个无法加载。`,

    fix: (fix) => `解决办法：${fix}`,
    configuration: '配置',
    clientCount: (count) => `有效，共 ${count} 个客户`,
    problemCount: (count) => (count ? `发现 ${count} 个问题。` : '没有发现问题。'),
    embeddedQueue: '未设置 REDIS_URL，使用内置队列',
    editFile: (file, line) => `修改 ${file} 的第 ${line} 行`,
    repairSkill: '请修正该文件，在此之前这个技能不可用。',
    checkFailed: (reason) => ({ detail: `无法完成检查：${reason}`, fix: '请检查该服务的变量和网络后重试。' }),
    noHome: { detail: '主目录还不存在。', fix: '运行 `steward init`，或更正 STEWARD_HOME。' },
    noProviderKey: (variable) => ({
      detail: `未设置 ${variable}。`,
      fix: '请在环境变量、主目录或客户目录的 .env 中设置。',
    }),
    unpriced: {
      detail: '这个模型没有配置价格，将按最贵的模型计费，会提前达到上限。',
      fix: '请设置它的价格，或给它的服务商加上 `free: true`。',
    },
    noModelKey: {
      detail: '未设置 ANTHROPIC_API_KEY。',
      fix: '请在环境变量或主目录的 .env 中设置，或运行 `steward init --anthropic-key KEY`。如果不用 Anthropic，请把 models.main、helper 和 judge 都设为其他服务商的模型。',
    },
    noPlatform: {
      detail: '两者都未连接，目前只能在终端对话。',
      fix: '运行 `steward init` 并提供 --telegram-token，或提供 --slack-bot-token 和 --slack-app-token。',
    },
    noOperator: {
      detail: 'Slack 和 Telegram 上还没有管理员。',
      fix: '运行 `steward init`，或私信机器人，再用收到的配对码运行 `steward pair CODE`。',
    },
    exposed: (file) => ({
      detail: '其中存有密钥，而本机其他用户也能访问。',
      fix: `chmod 600 '${file.replaceAll("'", "'\\''")}'`,
    }),
  },
);

export type CliMessages = typeof cliMessages.en;
