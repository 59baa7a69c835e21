import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { unusedPort } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, STAFF, TG, textIn } from '../../support/world.ts';

async function withHealth(t, options = {}) {
  const port = await unusedPort();
  const world = await createWorld(t, { ...options, env: { STEWARD_PORT: String(port) } });
  const health = (part, ok) =>
    until(`${part} to be ${ok ? 'well' : 'unwell'}`, async () => {
      const response = await fetch(`http://127.0.0.1:${port}/healthz`);
      const body: any = await response.json();
      return body[part].ok === ok && response.status === (ok ? 200 : 503);
    });
  return { world, health };
}

test('a long reply and its tables arrive whole and in order, through refusals', async (t) => {
  const world = await createWorld(t);
  const { slack, telegram } = world;
  const numbers = Array.from({ length: 150 }, (_, index) => index + 1);
  const table = (name) => `| ${name} | b | c |\n|---|---|---|\n| 1 | 2 | 3 |`;
  const items = numbers.map((n) => `**Item ${n}** costs 3.50 (net), see [doc](https://example.com/a_b)`);
  const text = [items.join('\n'), table('North'), 'Between.', table('South')].join('\n\n');
  world.script({ text }, { text });
  let refusals = 1;
  slack.fail = ({ method }) => method === 'chat.postMessage' && refusals-- > 0 && { status: 429, retryAfter: 0 };
  telegram.fail('sendMessage', { code: 429, parameters: { retry_after: 0 } });
  const { ts } = slack.mention(STAFF, ACME, 'list');
  telegram.dm(TG.member, 'list');
  await until('both replies', () => world.shown('South').length === 2);
  await world.settle();
  for (const { messages } of [slack, telegram]) {
    const all = messages.map((message) => message.text).join('\n');
    assert.ok(messages.length > 1);
    assert.deepEqual(
      [...all.matchAll(/Item (\d+)/g)].map(([, n]) => Number(n)),
      numbers,
    );
    assert.match(all, /North.*Between.*South/s);
    assert.doesNotMatch(all, /Possible repeat/);
  }
  assert.ok(slack.messages.every(({ thread }) => thread === ts));
  const spans = (type) => telegram.messages.flatMap(({ entities }) => entities).filter((one) => one.type === type);
  assert.deepEqual([spans('bold').length, spans('text_link').length], [150, 150]);
});

test("a kill after the platform's yes leaves one Slack message, and a labelled repeat on Telegram", async (t) => {
  const world = await createWorld(t, { start: false });
  const { slack, telegram } = world;
  slack.stall = ({ method }) => method === 'chat.postMessage';
  telegram.stall = ({ method }) => method === 'sendMessage';
  await world.spawn();
  slack.mention(STAFF, ACME, 'hello');
  telegram.dm(TG.member, 'hello');
  // On a slow machine the first send is a placeholder, and the same must hold for it.
  await until('both to be shown', () => slack.messages.length && telegram.messages.length);
  await world.stop();
  slack.stall = telegram.stall = undefined;
  await world.start();
  await until('both answers', () => [slack.messages[0], telegram.messages[1]].every((one) => /OK/.test(one?.text)));
  await until('the look-up', () => slack.calls.some(({ method }) => method === 'chat.update'));
  await world.settle();
  assert.deepEqual([slack.messages.length, telegram.messages.length], [1, 2]);
  assert.match(telegram.messages[1].text, /OK.*Possible repeat/s);
});

test('a reply that is refused for good goes nowhere else, and the operator is told', async (t) => {
  const world = await createWorld(t);
  world.slack.fail = ({ method, params }) => method === 'chat.postMessage' && params.channel === ACME && 'is_archived';
  world.slack.mention(STAFF, ACME, 'hello');
  const notice = await world.sees('could not be delivered');
  await world.settle();
  assert.equal(notice.channel, 'D0OPERATOR');
  assert.deepEqual(world.slack.messages, [notice]);
});

test('health follows a silent socket and an outage, both heal, and the log holds no secret', async (t) => {
  const { world, health } = await withHealth(t);
  const { slack, telegram } = world;
  await health('slack', true);
  slack.fail = ({ method }) => method === 'apps.connections.open' && 503;
  slack.silence();
  const hurry = setInterval(() => world.clock.advance(1000), 50);
  await health('slack', false).finally(() => clearInterval(hurry));
  slack.fail = undefined;
  await health('slack', true);
  await world.ask('a private matter');
  assert.equal(slack.sockets.size, 1);

  const restore = telegram.outage();
  await health('telegram', false);
  telegram.dm(TG.member, 'a private matter');
  restore();
  await world.sees('OK');
  await health('telegram', true);
  for (const line of world.log.trim().split('\n')) assert.ok(JSON.parse(line).level);
  for (const secret of [slack.botToken, slack.appToken, telegram.token, world.model.apiKey, 'a private matter'])
    assert.ok(!world.log.includes(secret), secret);
});

test("a broken client.db holds that client's messages in order, is reported, and stops no other", async (t) => {
  const { world, health } = await withHealth(t, { files: { 'clients/acme/client.db': 'not a database '.repeat(99) } });
  world.telegram.dm(TG.member, 'first');
  world.telegram.dm(TG.member, 'second');
  assert.equal((await world.sees('being held')).channel, 'D0OPERATOR');
  await health('storage', false);
  await world.ask('hello', { channel: GLOBEX });
  assert.match(world.home.read('clients/acme/client.db'), /^not a database/);

  fs.rmSync(world.home.path('clients/acme/client.db'));
  world.clock.advance(2000);
  await world.sees('OK');
  await health('storage', true);
  assert.match(textIn(world.requests()[1]), /first.*second/);
  assert.equal(world.shown('being held').length, 1);
});
