import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { builtInPlatforms } from '../../../src/app.ts';
import { describeProblem } from '../../../src/core/config/settings.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { scratch } from '../../support/scratch.ts';

const ACME = 'clients/acme/client.yaml';
const BETA = 'clients/beta/client.yaml';

function setUp(files, options = {}) {
  const home = scratch(files);
  const lastGood = new Map();
  const restart = () => new SettingsSource(home.dir, { platforms: builtInPlatforms, lastGood, ...options });
  return { home, restart, source: restart() };
}
const described = (source) => source.problems().map(describeProblem).join('\n');
const channelsOf = (source) => Object.fromEntries([...source.current().clients].map(([id, c]) => [id, c.channels]));

test('an empty home has the defaults', () => {
  const { install, clients } = setUp({}).source.current();
  // The sections of tool families and providers are tested with those.
  const { prices, sandbox, web, browser, media, mcp, providers, ...rest } = install;
  assert.deepEqual(rest, {
    timezone: 'UTC',
    trials: { keep_cases: true, cases: 8, share_cases: true, automatic: true, budget_usd: 2, evolve_usd: 5 },
    language: 'en',
    models: {
      main: 'claude-sonnet-5-6',
      helper: 'claude-haiku-5-5',
      judge: 'claude-opus-5-6',
      fallback: [],
      choices: [],
    },
    tools: {},
    approvals: { expire_days: 7, separate_approver: false },
    keep_history: true,
    retention: {},
    backups: { keep: 7, folder: 'backups' },
    skills: { sources: [] },
    schedules: { require_trial: false },
    memory: { snapshot_chars: 2200, profile_chars: 1375, review_minutes: 20 },
    limits: {
      steps: 100,
      output_tokens: 16000,
      tool_result_chars: 30000,
      parallel_conversations: 8,
      idle_hours: 6,
      subagents: 3,
      subagent_depth: 1,
    },
    operators: [],
    weekly_report: true,
    extensions: [],
    shared_variables: [],
    budget: {},
  });
  assert.deepEqual(prices['claude-haiku-4-5'], { input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, tiers: [] });
  assert.equal(clients.size, 0);
});

test("a client overrides key by key, and does not inherit the install's cap", () => {
  const { source } = setUp({
    'steward.yaml': `models: { main: a, helper: b }\ntools: { run_command: ask, recall: ask }\nbudget: { daily_usd: 9 }
keep_history: false`,
    [ACME]: `name: 007\nmodels: { main: c }\ntools: { recall: forbid }\nlimits: { steps: 3 }\nbudget: { monthly_usd: 0 }
prices: { claude-fable-5-2: { input: 3, output: 15 } }`,
  });
  const { install, clients } = source.current();
  const acme = clients.get('acme');
  assert.equal(acme.name, '007');
  assert.deepEqual(acme.models, { main: 'c', helper: 'b', judge: 'claude-opus-5-6', fallback: [], choices: [] });
  assert.deepEqual(acme.tools, { run_command: 'ask', recall: 'forbid' });
  assert.deepEqual([acme.limits.steps, acme.limits.idle_hours, acme.keep_history], [3, 6, false]);
  assert.deepEqual([acme.budget, install.budget], [{ monthly_usd: 0 }, { daily_usd: 9 }]);
  assert.deepEqual(acme.prices['claude-fable-5-2'], {
    input: 3,
    output: 15,
    cache_read: 0.3,
    cache_write: 3.75,
    tiers: [],
  });
  assert.equal(install.prices['claude-fable-5-2'].input, 8);
  assert.ok(!('operators' in acme));
});

test('every folder is a client, except the template and dot folders', () => {
  const { source, home } = setUp({
    'clients/zeta/voice.md': '',
    'clients/客户/client.yaml': '',
    'clients/_template/client.yaml': 'broken: [',
    'clients/.trash/client.yaml': '',
    'clients/notes.txt': '',
    'elsewhere/client.yaml': 'name: Linked',
  });
  fs.symlinkSync(home.path('elsewhere'), home.path('clients/linked'));
  fs.symlinkSync(home.path('clients/notes.txt'), home.path('clients/file'));
  assert.deepEqual(
    [...source.current().clients.values()].map(({ name }) => name),
    ['Linked', 'zeta', '客户'],
  );
  assert.deepEqual(source.problems(), []);
});

const CLEAN = `name: Café 茶
channels: [slack:C0ACME, telegram:-100123]
review_channel: slack:C0OPS
members: [telegram:7002]
language: zh
timezone: Asia/Shanghai
tools:
  run_command: forbid
`;
const listed = (text) => CLEAN.replace('[slack:C0ACME, telegram:-100123]', text);
const FORMS = {
  'BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
  'empty keys': `${CLEAN}guests:\nbudget: ~\nmodels:\n  main: ""\napprovers:\n  -\n`,
  'a single value for a list': CLEAN.replace('[telegram:7002]', 'telegram:7002'),
  'a bare Telegram id': CLEAN.replace('[telegram:7002]', '7002'),
  'a space after every platform': CLEAN.replace('[telegram:7002]', 'telegram:7002').replace(/(slack|gram):/g, '$1: '),
  'a block list of maps': listed('\n  - Slack: C0ACME\n  - TELEGRAM: -100123'),
  'a map of platforms': listed('\n  slack: [C0ACME]\n  telegram: -100123'),
  'quoted addresses': listed(`["slack: C0ACME", 'telegram : -100123']`),
  'no brackets': listed('slack: C0ACME, telegram: -100123'),
  'full-width punctuation': CLEAN.replace(/: ?/g, '：').replace(', ', '，').replace('  run', '\u3000run'),
  'full-width letters': CLEAN.replace('zh', 'ｚｈ').replace('7002', '７００２'),
  'tabs throughout': CLEAN.replace('  run', '\trun'),
  'a code fence': `\`\`\`yaml\n${CLEAN}\`\`\`\n`,
  'no space after a key': CLEAN.replaceAll(': ', ':'),
  'other letter case': CLEAN.replace(/zh|forbid|slack/g, (word) => word.toUpperCase()).replace('Asia/S', 'asia/s'),
  'JSON with tabs': JSON.stringify(
    {
      name: 'Café 茶',
      channels: ['slack:C0ACME', { telegram: -100123 }],
      review_channel: { slack: 'C0OPS' },
      members: 'telegram:7002',
      guests: null,
      language: 'zh-CN',
      timezone: 'Asia/Shanghai',
      tools: { run_command: 'forbid' },
    },
    null,
    '\t',
  ),
};
for (const [form, text] of Object.entries(FORMS)) {
  test(`a file with ${form} reads as the clean one`, () => {
    const { source } = setUp({ [ACME]: text });
    assert.equal(described(source), '');
    assert.deepEqual(source.current().clients.get('acme').channels, ['slack:C0ACME', 'telegram:-100123']);
    assert.deepEqual(source.current(), setUp({ [ACME]: CLEAN }).source.current());
  });
}

const MISTAKES = [
  ['chanels: [slack:C1]', /:2: Unknown key "chanels"\. Did you mean "channels"\?/],
  ['budget:\n  daily: 5', /:3: Unknown key "daily" under budget\. Did you mean "daily_usd"\?/],
  ['colour: red', /:2: Unknown key "colour"\. Use one of .*channels/],
  ['__proto__: { keep_history: false }', /:2: Unknown key "__proto__"/],
  ['tools: { run_comand: ask }', /:2: Unknown tool "run_comand"\. Did you mean "run_command"\?/],
  ['tools: { list_files: never }', /:2: tools\.list_files cannot be "never"\. Write one of auto, ask, forbid/],
  ['timezone: Europe/Londn', /:2: timezone cannot be "Europe\/Londn"\. Write a time zone/],
  ['timezone: CST', /:2: timezone cannot be "CST"/],
  ['budget:\n  daily_usd: 1,000', /:3: budget\.daily_usd cannot be "1,000"/],
  ['budget: { daily_usd: -1 }', /:2: budget\.daily_usd cannot be "-1"/],
  ['budget: 5', /:2: budget cannot be "5"/],
  ['limits: { steps: 0 }', /:2: limits\.steps cannot be "0"\. Write a whole number/],
  ['prices: { mine: { input: 1 } }', /:2: prices\.mine needs both input and output/],
  ['name: Again', /:2: name is already set on line 1/],
  ['operators: [slack:U1]', /:2: operators cannot be set in this file\. Move it to steward\.yaml/],
  ['channels:\n  - slack:C1\n  - slak:C2', /:4: "slak:C2" under channels .* Did you mean "slack"\?/],
  ['channels: [slack:general]', /:2: .*Slack needs an id/],
  ['channels:\n  - slack: #general', /:3: "slack" under channels is not an address/],
  ['members: telegram:@someone', /:2: .*Telegram needs a number/],
  ['review_channel: [slack:C1, slack:C2]', /:2: review_channel cannot be a list\. Write just one/],
  ['budget:\n\tdaily_usd: 5\nlimits:\n  steps: 5', /:3: This is not valid YAML: .*Indent with spaces/],
  ['channels: [slack:C1\n', /:2: This is not valid YAML/],
  ['members: &loop [*loop]', /:2: \*loop refers to no earlier value/],
];
for (const [text, expected] of MISTAKES) {
  test(`${JSON.stringify(text)} is named with its file and line`, () => {
    const { source } = setUp({ [ACME]: `name: Acme\n${text}`, [BETA]: '' }, { toolNames: ['list_files'] });
    assert.match(described(source), /^clients\/acme\/client\.yaml:[^\n]+$/);
    assert.match(described(source), expected);
    assert.deepEqual(source.unusable(), source.problems());
    assert.deepEqual([...source.current().clients.keys()], ['beta']);
  });
}

test('edits, new clients and removed ones are noticed, and nothing else makes a new object', () => {
  const { source, home } = setUp({ [ACME]: 'name: Acme' });
  const first = source.current();
  assert.equal(source.current(), first);
  assert.equal(source.reload(), first);
  home.write('steward.yaml', 'language: zh');
  assert.equal(source.current().clients.get('acme').language, 'zh');
  home.write(BETA, '');
  fs.rmSync(home.path('clients/acme'), { recursive: true });
  assert.deepEqual([...source.current().clients.keys()], ['beta']);
});

test('with many clients a scan waits its turn, unless one is asked for', () => {
  let now = 1e6;
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`clients/c${n}/client.yaml`, '']));
  const { source, home } = setUp(files, { clock: { now: () => now } });
  source.current();
  home.write('steward.yaml', 'language: zh');
  assert.equal(source.current().install.language, 'en');
  now += 1000;
  assert.equal(source.current().install.language, 'zh');
  home.write('steward.yaml', 'language: en');
  assert.equal(source.reload().install.language, 'en');
});

test('a bad edit keeps the last good version, also across a restart', () => {
  const { source, home, restart } = setUp({ 'steward.yaml': 'operators: slack:U1', [ACME]: 'name: Acme' });
  const good = source.current();
  home.write('steward.yaml', 'operators: slack:U2\nlangauge: zh');
  fs.rmSync(home.path(ACME));
  fs.mkdirSync(home.path(ACME));
  for (const each of [source, restart()]) {
    assert.deepEqual(each.current(), good);
    assert.equal(each.current(), each.current());
    assert.match(described(each), /^steward\.yaml:2: .*\nclients\/acme\/client\.yaml:1: The file cannot be read/);
    assert.deepEqual(each.unusable(), []);
  }
  home.write('steward.yaml', 'operators: slack:U2');
  fs.rmdirSync(home.path(ACME));
  assert.deepEqual([source.current().install.operators, source.problems()], [['slack:U2'], []]);
});

test("a new client does not fall back on a removed one's settings", () => {
  const { source, home, restart } = setUp({ [ACME]: 'members: slack:U1' });
  source.current();
  fs.rmSync(home.path('clients/acme'), { recursive: true });
  restart().current();
  home.write(ACME, 'members: [');
  assert.equal(restart().current().clients.size, 0);
});

test('a channel claimed twice stays with its owner until the owner lets go', () => {
  const { source, home, restart } = setUp({ [ACME]: '', [BETA]: 'channels: slack:C1' });
  source.current();
  home.write(ACME, 'channels:\n  - slack:C2\n  - slack:C1');
  for (const each of [source, restart(), restart()]) {
    assert.deepEqual(channelsOf(each), { acme: ['slack:C2'], beta: ['slack:C1'] });
    assert.match(
      described(each),
      /^clients\/acme\/client\.yaml:3: slack:C1 .* clients\/beta\/client\.yaml:1.*with beta/,
    );
  }
  home.write(BETA, '');
  assert.deepEqual([channelsOf(source), source.problems()], [{ acme: ['slack:C2', 'slack:C1'], beta: [] }, []]);
});

test('a channel claimed twice from the start belongs to neither', () => {
  const { source, restart } = setUp({ [ACME]: 'channels: slack:C1', [BETA]: '\nshared_channels: Slack:C1' });
  for (const each of [source, restart()]) {
    assert.deepEqual(channelsOf(each), { acme: [], beta: [] });
    assert.deepEqual(each.current().clients.get('beta').shared_channels, []);
    assert.match(described(each), /^clients\/acme\/client\.yaml:1: .*\nclients\/beta\/client\.yaml:2: .*no client/);
  }
});

test('a channel in both lists of one client is shared', () => {
  const { source } = setUp({ [ACME]: 'channels: slack:C1\nshared_channels: slack:C1' });
  const { channels, shared_channels } = source.current().clients.get('acme');
  assert.deepEqual([channels, shared_channels], [[], ['slack:C1']]);
});
