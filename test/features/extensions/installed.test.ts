// The example, run by a copy of the files that the package ships. It needs `npm run build`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { launch } from '../../faults/built.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, STAFF } from '../../support/world.ts';

// `npm pack` would rebuild dist/ while other tests use it. `npm run check:install` runs the example from a real tarball.
const prefix = scratch({ 'package.json': '{ "type": "module" }' });
const installed = prefix.path('node_modules/steward-agent');
for (const name of ['package.json', ...JSON.parse(fs.readFileSync('package.json', 'utf8')).files])
  fs.cpSync(name, path.join(installed, name), { recursive: true, filter: (file) => !file.includes('.build-') });
fs.symlinkSync(path.resolve('node_modules'), path.join(installed, 'node_modules'));
const example = fs.readFileSync(path.join(installed, 'examples/reminders.mjs'), 'utf8');

test('the installed bot runs the example from a home that has no node_modules', async (t) => {
  const world = await createWorld(t, {
    start: false,
    settings: { extensions: ['reminders.mjs'] },
    files: { 'reminders.mjs': example },
  });
  const bot = launch(path.join(installed, 'dist/cli/main.js'), world.home.dir, world.env, () => {});
  try {
    await until('the bot to connect', () => world.slack.sockets.size || assert.ok(bot.alive()));
    const calls = [0, 5].map((minutes) => ['remind_channel', { text: 'Send the invoice', minutes }]);
    const [refused] = resultsIn((await world.ask('remind us', { steps: [{ calls }] })).request);
    assert.ok(refused.failed);
    assert.match(refused.text, /minutes/);
    const card = await world.card('Remind in 5 min?');
    world.slack.press(LEAD, card, 'Approve');
    await until('the card to close', () => !card.buttons?.length);
    world.slack.mention(STAFF, ACME, '!reminders');
    await world.sees('1 set.');
  } finally {
    await bot.kill();
  }
});

test("the package's types accept the example and catch a mistake", () => {
  prefix.write('good.mjs', example);
  prefix.write('bad.mjs', example.replace('run({ text, minutes }', 'run({ text, minute }'));
  const options = '--noEmit --checkJs --skipLibCheck --module nodenext --noImplicitAny false'.split(' ');
  const { stdout } = spawnSync(path.resolve('node_modules/.bin/tsc'), [...options, 'good.mjs', 'bad.mjs'], {
    cwd: prefix.dir,
    encoding: 'utf8',
  });
  assert.match(stdout, /^bad\.mjs.*Property 'minute' does not exist/m);
  assert.doesNotMatch(stdout, /good\.mjs/);
});
