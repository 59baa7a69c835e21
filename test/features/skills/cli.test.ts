import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { steward } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';

const skill = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`;
const namesIn = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).map(({ name }) => name));

async function setUp(t) {
  const cli = await steward(t, {
    'clients/acme/skills/systems/berths/SKILL.md': skill('berths', 'Book a berth.'),
    'clients/other/client.yaml': '',
  });
  cli.env.STEWARD_EMBEDDINGS = 'off';
  return cli;
}

test('check and search read any folder, and need no home or key', async (t) => {
  const { run, env, home } = await setUp(t);
  Object.assign(env, { STEWARD_HOME: home.path('absent'), ANTHROPIC_API_KEY: undefined });
  const { dir, path } = scratch({
    'a/deep/tides/SKILL.md': skill('tides', 'Tide times, 潮汐.'),
    'b/SKILL.md': skill('Other', 'Invoices.'),
    'c/SKILL.md': '---\nname: c\n',
    'd/skill.md': skill('d', 'Tides.'),
  });
  fs.symlinkSync(dir, path('loop'));
  const [json, text, missing, found] = await Promise.all([
    run(['skills', 'check', dir, '--json']),
    run(['skills', 'check', dir]),
    run(['skills', 'check', path('nowhere'), '--json']),
    run(['skills', 'search', '--dir', dir, '--json'], 'tide\n\n潮汐\nzebra\n'),
  ]);
  const report = JSON.parse(json.stdout);
  assert.deepEqual([json.status, ...report.map(({ ok }) => ok)], [0, true, true, false, false]);
  const tides = { name: 'tides', description: 'Tide times, 潮汐.', warnings: [] };
  assert.deepEqual(report[0], { path: path('a/deep/tides/SKILL.md'), ok: true, ...tides });
  assert.match(report[2].reason, /never closed/);
  assert.equal(text.status, 1);
  assert.match(text.stdout, /4 checked: 1 with warnings, 2 broken/);
  assert.deepEqual([missing.status, missing.stdout], [1, '']);
  assert.deepEqual(namesIn(found.stdout), [['tides'], [], ['tides'], []]);
  assert.match(found.stderr, /Skipped .*c\/SKILL.md: .*never closed/);
  assert.equal(home.exists('absent'), false);
});

test("search sees a client's skills only with that client", async (t) => {
  const { run } = await setUp(t);
  const search = async (...flags) => namesIn((await run(['skills', 'search', '--json', 'berth', ...flags])).stdout)[0];
  const found = await Promise.all([search('--client', 'acme'), search('--client', 'other'), search()]);
  assert.deepEqual(found, [['berths'], [], []]);
});

test('other words are the chat subcommands, with or without a bot', async (t) => {
  const { run, start } = await setUp(t);
  const [list, help] = await Promise.all([run(['skills', '--client', 'ACME']), run(['skills', '--help'])]);
  assert.match(list.stdout, /• berths .*• linkedin-post: .*steward skills show NAME --client acme/s);
  assert.doesNotMatch(list.stdout, /!skills|\*\*/);
  assert.match(help.stdout, /promote ID.*rollback NAME/s);
  await start();
  const unknown = await run(['skills', 'show', 'berths']);
  assert.deepEqual(unknown, {
    status: 1,
    stdout: '',
    stderr: 'No skill is named berths. steward skills lists them.\n',
  });
});
