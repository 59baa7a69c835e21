// Every kind of input. Each is sent once for every shape of text, at `size` characters.
import { createHmac, randomUUID } from 'node:crypto';
import { chatCommands } from '../../test/support/features.ts';
import { ACME, OPERATOR, TG } from '../../test/support/world.ts';

const fill = (unit) => (size) => {
  let text = '';
  for (let i = 0; text.length < size; i++) text += unit(i);
  return text.slice(0, size);
};
const han = (i) => String.fromCodePoint(0x4e00 + ((i * 7919) % 3000));

export const TEXT = {
  prose: fill(
    (i) => `The launch ${i} moved to **Friday**, since the budget of item${i} is late.${i % 5 ? ' ' : '\n\n'}`,
  ),
  list: fill((i) => `SKU${10_000 + i} `),
  lines: fill((i) => `- item${i}\n`),
  Chinese: fill((i) => han(i) + (i % 40 === 39 ? '。' : '')),
  'one word': fill(() => 'a'),
  spaces: (size) => `a${' '.repeat(size)}b`,
  '![a': fill(() => '![a'),
};
const MARKDOWN = {
  ...TEXT,
  links: fill((i) => `[page ${i}](https://example.com/${i}) `),
  code: (size) => `\`\`\`js\n${fill((i) => `const a${i} = b[${i}] * c_d; // @name\n`)(size)}\n\`\`\``,
  ...Object.fromEntries(['[', '*a ', '> ', '`', '![a](', '|', '_a', '[a]('].map((unit) => [unit, fill(() => unit)])),
};
const rows = (count) => Array.from({ length: count }, (_, i) => [`Item ${i}`, `${i * 3}`, `note on ${i}`]);
const TABLE = {
  table: (count) =>
    `| a | b | c |\n|---|---|---|\n${rows(count)
      .map((row) => `| ${row.join(' | ')} |\n`)
      .join('')}`,
};

/** The text in pieces, as blocks, entries or fields would hold it. */
const pieces = (text, length = 80) =>
  text.match(new RegExp(`[^]{1,${length}}`, 'g')).map((piece) => piece.replace(/\n/g, ' '));
const entries = (text) =>
  pieces(text)
    .map((piece, i) => `- ${i} ${piece}\n`)
    .join('');
const skill = (name, body) => `---\nname: ${name}\ndescription: Use when asked for ${name}.\n---\n\n${sections(body)}`;
const sections = (steps) =>
  ['When to use', 'Inputs', 'Steps', 'Pitfalls', 'Verification', 'Side effects']
    .map((title) => `## ${title}\n${title === 'Steps' ? steps : 'None.'}\n`)
    .join('\n');

const group = (name, size, cases, shapes: object = TEXT) =>
  Object.entries(cases).map(([input, send]) => ({ group: name, input, size, shapes, send: send as any }));

/** The text goes where each command's usage has room for it. */
const commands = chatCommands().flatMap(({ name, usage: verbs = { '': '' } }) =>
  Object.entries(verbs)
    .filter(([verb, usage]) => (!verb || usage.includes('…')) && name !== 'pause' && `${name} ${verb}` !== 'client new')
    .map(([verb, usage]) => {
      const before = usage.split(' ').slice(
        0,
        Math.max(
          0,
          usage.split(' ').findIndex((word) => word.includes('…')),
        ),
      );
      const start = [name, verb, ...before.map(() => 'abc123')].filter(Boolean).join(' ');
      return [`${name} ${verb}`.trim(), (bot, text) => bot.command(`${start} ${text}`)];
    }),
);

const TOOL_ARGUMENTS = {
  write_file: (text) => ({ path: 'draft.md', content: text }),
  edit_file: (text) => ({ path: 'draft.md', old: `${text}?`, new: text }),
  read_file: (path) => ({ path }),
  search_files: (query) => ({ query }),
  run_command: (command) => ({ command }),
  remember: (text) => ({ text, replaces: text }),
  remove_memory: (text) => ({ text }),
  note_person: (text) => ({ text, quote: text }),
  propose_edit: (text) => ({ file: 'voice.md', new: text, why: text }),
  recall: (query) => ({ query }),
  read_channel: (channel) => ({ channel }),
  web_search: (query) => ({ query }),
  find_skill: (query) => ({ query }),
  find_tool: (query) => ({ query }),
  propose_skill: (text) => ({
    name: `s${randomUUID().slice(0, 8)}`,
    description: 'Use when asked.',
    body: sections(text),
  }),
  ask_person: (question) => ({ question, options: ['Yes', 'No'] }),
  update_todo: (text) => ({ items: pieces(text, 400).map((piece) => ({ text: piece, status: 'pending' })) }),
  create_schedule: (prompt) => ({ name: 'Report', prompt, every_minutes: 1440 }),
  delegate: (goal) => ({ tasks: [{ goal }] }),
  use_tool: (text) => ({ name: 'send_message', input: { channel: `slack:${ACME}`, text } }),
};

const section = (text) => ({ type: 'rich_text_section', elements: [{ type: 'text', text, style: { bold: true } }] });
const slackWith = (fields) => (bot, text) =>
  bot.slack.write({ user: OPERATOR, channel: ACME, text: '<@U0BOT> read this', ...fields(text) });
const telegramWith = (fields) => (bot, text) => bot.telegram.dm(TG.member, undefined, fields(text));
const edited = (file, content, then) => async (bot, text) => {
  await bot.withFile(file, content(text), () => then(bot, text));
};
const asks = (bot) => bot.ask('When is the launch of item7?');
const readsMemory = async (bot) => {
  await asks(bot);
  for (const command of ['memory', 'memory archive launch', `remember Fact ${randomUUID()}`, 'recall launch'])
    await bot.command(command);
};

async function withArchive(bot, text) {
  const file = (month) => `clients/acme/memory/archive/general-2025-${String(month + 1).padStart(2, '0')}.md`;
  for (const [month, part] of pieces(text, (text.length / 12) | 0).entries()) {
    bot.home.write(file(month), entries(part));
    // An archive grows by the month, and is not written all at once.
    await bot.command('recall launch');
  }
  await readsMemory(bot);
  await bot.call('remove_memory', { text: text.slice(0, 40_000) });
  await bot.call('propose_skill', TOOL_ARGUMENTS.propose_skill('Check the launch date.'));
  bot.home.write(file(0), '');
  await bot.command('recall launch');
}

export const INPUTS = [
  ...group('Messages', 40_000, {
    Slack: (bot, text) => bot.ask(text),
    'Slack, overheard': (bot, text) => bot.slack.say(OPERATOR, ACME, text),
    Telegram: (bot, text) => bot.untilAsked(() => pieces(text, 4096).map((piece) => bot.telegram.dm(TG.member, piece))),
  }),
  ...group('Structured messages', 40_000, {
    'Slack rich text': slackWith((text) => ({
      blocks: [{ type: 'rich_text', elements: pieces(text, 20).map(section) }],
    })),
    'Slack table': slackWith((text) => ({
      blocks: [
        {
          type: 'table',
          rows: pieces(text, 40).map((row) => pieces(row, 10).map((cell) => ({ type: 'raw_text', text: cell }))),
        },
      ],
    })),
    'Slack forwards': slackWith((text) => ({
      attachments: pieces(text, 2000).map((piece) => ({ is_share: true, author_name: 'Sender', text: piece })),
    })),
    'Telegram entities': telegramWith((text) => ({
      text,
      entities: pieces(text).map((_, i) => ({
        type: 'text_link',
        url: `https://example.com/${i}`,
        offset: i * 80,
        length: 2,
      })),
    })),
    'Telegram rich message': telegramWith((text) => ({
      rich_message: {
        blocks: [
          { type: 'table', cells: pieces(text, 40).map((row) => pieces(row, 10).map((cell) => ({ text: cell }))) },
        ],
      },
    })),
    'Telegram checklist': telegramWith((text) => ({
      checklist: { title: 'Launch', tasks: pieces(text).map((piece, id) => ({ id, text: piece })) },
    })),
  }),
  ...group("Commands' arguments", 40_000, Object.fromEntries(commands)),
  ...group(
    "Tools' arguments",
    40_000,
    Object.fromEntries(
      Object.entries(TOOL_ARGUMENTS).map(([name, input]) => [name, (bot, text) => bot.call(name, input(text))]),
    ),
  ),
  ...group("Tools' results", 1_000_000, {
    read_file: edited('clients/acme/workspace/big.md', String, (bot) => bot.call('read_file', { path: 'big.md' })),
    search_files: edited('clients/acme/workspace/big.md', String, (bot) => bot.call('search_files', { query: 'a' })),
    'fetch_url, text': (bot, text) => bot.call('fetch_url', { url: bot.host('text/plain', text) }),
    'fetch_url, HTML': (bot, text) =>
      bot.call('fetch_url', { url: bot.host('text/html', `<p>${pieces(text, 400).join('<p>')}`) }),
    'an attached file': (bot, text) => slackWith(() => ({ files: [bot.slack.file('notes.txt', text)] }))(bot, text),
  }),
  ...[
    ['Answers', 48_000, MARKDOWN],
    ['A table in an answer, in rows', 5000, TABLE],
  ].flatMap(([name, size, shapes]: any) =>
    group(
      name,
      size,
      {
        Slack: (bot, text) => bot.ask('Write it', { text }),
        Telegram: (bot, text) => {
          bot.script({ text });
          return bot.untilAsked(() => bot.telegram.dm(TG.member, 'Write it'));
        },
      },
      shapes,
    ),
  ),
  ...group(
    'After a long exchange',
    40_000,
    Object.fromEntries(
      ['compress', 'why', 'rate bad', 'skills learn']
        .map((command) => [
          command,
          async (bot, text) => {
            const thread = await bot.ask(text, { text });
            bot.slack.mention(OPERATOR, ACME, `!${command}`, thread);
          },
        ])
        .concat([
          [
            'propose_skill',
            (bot, text) =>
              bot.ask(text, { calls: [['propose_skill', TOOL_ARGUMENTS.propose_skill(text.slice(0, 4000))]] }),
          ],
        ] as any),
    ),
  ),
  ...group('Webhooks', 250_000, {
    'JSON fields': (bot, text) =>
      deliver(bot, JSON.stringify({ commits: pieces(text).map((message, id) => ({ id, message })) })),
    'one text': (bot, text) => deliver(bot, JSON.stringify({ text })),
  }),
  ...group(
    'Settings',
    20_000,
    {
      'client.yaml': edited(
        'clients/globex/client.yaml',
        (text) =>
          `name: Globex\nmembers:\n${pieces(text, 20)
            .map((_, i) => `  - slack:U0M${100_000 + i}\n`)
            .join('')}`,
        (bot) => bot.untilReloaded(),
      ),
    },
    { members: TEXT.list },
  ),
  ...group('Identity and memory files', 22_000, {
    'voice.md': edited('clients/acme/voice.md', String, asks),
    'MEMORY.md': edited('clients/acme/memory/MEMORY.md', entries, readsMemory),
    'MEMORY.md, one entry': edited('clients/acme/memory/MEMORY.md', (text) => `- ${text}`, readsMemory),
    'an archive file': edited('clients/acme/memory/archive/general-2026-01.md', entries, readsMemory),
  }),
  ...group('A memory archive of 12 files', 240_000, { 'its commands': withArchive }),
  ...group('Skills', 50_000, {
    'SKILL.md': edited(
      'skills/systems/big/SKILL.md',
      (text) => skill('big', text),
      async (bot) => {
        await bot.call('load_skill', { name: 'big' });
        for (const command of ['skills show big', 'skills search launch', 'skills verify']) await bot.command(command);
      },
    ),
  }),
];

function deliver({ webhook }, body) {
  const signature = `sha256=${createHmac('sha256', webhook.secret).update(body).digest('hex')}`;
  const headers = { 'x-github-event': 'push', 'x-github-delivery': randomUUID(), 'x-hub-signature-256': signature };
  return fetch(webhook.url, { method: 'POST', body, headers }).then(({ ok, status }) => {
    if (!ok) throw new Error(`The webhook was answered with ${status}`);
  });
}
