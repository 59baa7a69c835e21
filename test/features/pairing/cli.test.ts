import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'yaml';
import { startTelegram } from '../../fakes/telegram.ts';
import { steward } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';

async function withTelegram(t) {
  const cli = await steward(t);
  const telegram = await startTelegram();
  t.after(telegram.close);
  Object.assign(cli.env, { TELEGRAM_BOT_TOKEN: telegram.token, TELEGRAM_API_ROOT: telegram.apiRoot });
  const dm = (user: number, text: string) => {
    telegram.dm(user, text);
    return until('an answer', () => telegram.messages.find(({ chat }) => chat === user));
  };
  return { ...cli, dm };
}

test('pair works through a running bot and without one, and presumes only the first operator', async (t) => {
  const { run, start, home, dm } = await withTelegram(t);
  const bot = await start();
  await Promise.all([dm(7001, 'hello'), dm(7002, 'hello')]);
  const rows = (await run(['pair'])).stdout.split('\n').map((line) => line.split('\t'));
  const [first, second] = ['telegram:7001', 'telegram:7002'].map((id) => rows.find((row) => row[1] === id)[0]);

  assert.equal((await run(['pair', first])).status, 0);
  const [roleless, wrong] = await Promise.all([run(['pair', second]), run(['pair', 'NOSUCH', '--client', 'acme'])]);
  assert.deepEqual([roleless.status, wrong.status], [1, 1]);
  assert.match(roleless.stderr, /--role operator, or --client/);
  assert.doesNotMatch(wrong.stderr, /\n\s+at /);

  bot.child.kill('SIGINT');
  assert.equal(await bot.status, 0);
  assert.match((await run(['pair', second, '--client', 'acme'])).stderr, /now a member of acme/);
  assert.deepEqual(parse(home.read('steward.yaml')).operators, ['telegram:7001']);
  assert.deepEqual(parse(home.read('clients/acme/client.yaml')).members, ['telegram:7002']);
});

test("whoever sends init's code by DM becomes the operator", async (t) => {
  const { run, start, home, dm } = await withTelegram(t);
  const code = (await run(['init'])).stdout.trim();
  await start();
  await dm(7001, code);
  assert.deepEqual(parse(home.read('steward.yaml')).operators, ['telegram:7001']);
});
