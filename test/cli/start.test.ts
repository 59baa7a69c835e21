import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { steward } from '../support/cli.ts';

test('with no key and no terminal, start names what is missing', async (t) => {
  const { run, env, home } = await steward(t);
  env.ANTHROPIC_API_KEY = undefined;
  const { status, stdout, stderr } = await run(['start']);
  assert.deepEqual([status, stdout], [1, '']);
  assert.ok(stderr.startsWith(`Home: ${home.dir}\nANTHROPIC_API_KEY is not set.`), stderr);
  assert.doesNotMatch(stderr, /\n\s+at /);
});

test('with no platform the bot keeps running, alone in its home, and a chat joins it', async (t) => {
  const { run, start, env, home, model } = await steward(t);
  env.SLACK_APP_TOKEN = 'xapp-half-set';
  model.respond = () => ({ text: ['**Answer** ', `${model.requests.length}\x1b[2J`] });
  const bot = await start();
  const [second, chat] = await Promise.all([run(['start']), run(['chat', '--client', 'ACME'], 'one\ntwo\n')]);
  assert.equal(second.status, 1);
  assert.match(second.stderr, /already running/);
  assert.deepEqual([chat.status, chat.stdout], [0, 'Answer 1\nAnswer 2\n']);
  assert.equal(fs.statSync(home.path('steward.sock')).mode & 0o777, 0o600);

  bot.child.kill('SIGTERM');
  assert.deepEqual([await bot.status, bot.stdout, home.exists('steward.sock')], [0, '', false]);
  assert.match(bot.stderr, /without SLACK_BOT_TOKEN.*not connected.*steward init/s);
});

test('after a crash, chat runs the bot itself, and a numbered choice approves', async (t) => {
  const { run, start, home, model } = await steward(t, { 'clients/acme/workspace/old.txt': 'old' });
  const bot = await start();
  bot.child.kill('SIGKILL');
  await bot.status;
  model.respond = () =>
    model.requests.length === 1 ? { calls: [['delete_file', { path: 'old.txt' }]] } : { text: 'Gone.' };
  const { status, stdout } = await run(['chat', '--client', 'acme'], 'delete it\n/1\n');
  assert.equal(status, 0);
  assert.match(stdout, /old\.txt.*\/1 \S* ?Approve.*Gone\./s);
  assert.equal(home.exists('clients/acme/workspace/old.txt'), false);
});

test('nothing is sent to another client when --client is misspelt', async (t) => {
  const { run, model } = await steward(t);
  const { status, stderr } = await run(['chat', '--client', 'amce'], 'our margin is 41%\n');
  assert.deepEqual([status, stderr, model.requests.length], [1, 'There is no client "amce". Clients: acme.\n', 0]);
});
