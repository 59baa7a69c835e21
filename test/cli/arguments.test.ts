import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { parseCommand } from '../../src/cli/arguments.ts';
import { cliCommands } from '../../src/cli/commands/list.ts';
import { languageOf } from '../../src/core/cli/language.ts';
import { cliMessages } from '../../src/core/messages/cli.ts';
import { steward } from '../support/cli.ts';
import { plainFeatures } from '../support/features.ts';
import { scratch } from '../support/scratch.ts';

const parse = (line) =>
  parseCommand({ name: 'pair', usage: 'FILE [CODE] --client ID [--json]' } as any, line.split(' '), cliMessages.en);

test('the usage line is the grammar', () => {
  assert.deepEqual(parse('--json a --client=x b'), {
    help: false,
    operands: ['a', 'b'],
    flags: { json: '', client: 'x' },
  });
  assert.equal(parse('--nonsense -h').help, true);
  for (const [line, message] of [
    ['a --clint x', /Unknown flag --clint/],
    ['a --client --json', /--client needs a value/],
    ['a --client x --client y', /--client was given twice/],
    ['a --client x --json=no', /--json takes no value/],
    ['a b c --client x', /Unexpected "c"/],
    ['--client x', /FILE is missing/],
    ['a', /--client ID is missing/],
  ] as const) {
    assert.throws(() => parse(line), message);
  }
});

test('every command loads and has help in both languages, and no command or request shares a name', async () => {
  const features = plainFeatures();
  for (const { name, help, load } of cliCommands(features)) {
    assert.equal(typeof (await load()).run, 'function', name);
    assert.ok(help.en[0] && /\p{Script=Han}/u.test(help.zh[0]), name);
  }
  for (const list of [cliCommands(features), features.collect('requests')]) {
    const names = list.map(({ name }) => name);
    assert.deepEqual(names, [...new Set(names)]);
  }
});

test('the language is found in any style of file, even a broken one', () => {
  const read = (text) => languageOf(scratch({ 'steward.yaml': text }).dir);
  for (const text of ['\ufefflanguage: ZH-cn\r\n', '{"a":1,"language":"zh"}', 'a: [\nlanguage：zh']) {
    assert.equal(read(text), 'zh');
  }
  assert.equal(read('# language: zh\nlanguage: en # or, language: zh'), 'en');
});

test('help, version and mistakes go to the right stream', async (t) => {
  const { run, launch } = await steward(t, { 'steward.yaml': 'language: zh\n' });
  const unread = launch(['--help']);
  unread.child.stdout.destroy();
  const [help, version, unknown] = await Promise.all([
    run(['slack', 'manifest', '--help']),
    run(['--version']),
    run(['strat']),
  ]);
  assert.match(help.stdout, /^steward slack manifest \[--name NAME\].*清单/s);
  assert.equal(version.stdout.trim(), JSON.parse(fs.readFileSync('package.json', 'utf8')).version);
  assert.deepEqual([unknown.status, unknown.stdout], [2, '']);
  assert.match(unknown.stderr, /^没有“strat”这个命令.*start.*\n$/);
  assert.deepEqual([await unread.status, unread.stderr], [0, '']);
});

test('slack manifest prints JSON for Socket Mode or HTTP', async (t) => {
  const { run } = await steward(t);
  const manifest = (...flags) => run(['slack', 'manifest', ...flags]);
  const [socket, http, bad] = await Promise.all([
    manifest('--name', '管家'),
    manifest('--url', 'https://bot.test/'),
    manifest('--url', 'bot.test'),
  ]);
  assert.equal(JSON.parse(socket.stdout).display_information.name, '管家');
  assert.equal(JSON.parse(socket.stdout).settings.socket_mode_enabled, true);
  assert.equal(JSON.parse(http.stdout).settings.event_subscriptions.request_url, 'https://bot.test/slack/events');
  assert.deepEqual([bad.status, bad.stdout], [1, '']);
});
