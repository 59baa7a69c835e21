import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../support/wait.ts';
import { rig } from './rig.ts';

const replaced = (r, old) => [...r.slack.sockets].some((socket) => !old.includes(socket)) && r.channel.health().ok;

test('fifteen forced reconnects leave one socket', async (t) => {
  const r = await rig(t);
  for (let round = 0; round < 15; round++) {
    const old = [...r.slack.sockets];
    r.slack.disconnect([undefined, 'refresh_requested', 'link_disabled'][round % 3]);
    await r.hurry('a new socket', () => replaced(r, old));
  }
  await r.hurry('one socket', () => r.slack.sockets.size === 1);
  r.slack.mention('U1', 'C9', 'still there?');
  await r.event('still there?');
});

test("after Slack's warning the old socket works until the new one is ready", async (t) => {
  const r = await rig(t);
  const held = [];
  r.slack.drop = ({ method }) => method === 'apps.connections.open' && held.push(method);
  r.slack.disconnect('warning');
  await until('the next connection to begin', () => held.length);
  r.slack.command('U1', 'C1', '/skills');
  await r.acknowledged();
  assert.deepEqual([r.events.length, r.channel.health().ok], [1, true]);
});

test('a silent socket turns health red and is replaced', async (t) => {
  const r = await rig(t);
  const old = [...r.slack.sockets];
  r.slack.fail = ({ method }) => method === 'apps.connections.open' && 503;
  r.slack.silence();
  await until('red health', () => !r.channel.health().ok);
  r.slack.fail = undefined;
  await r.hurry('a new socket', () => replaced(r, old));
  r.slack.mention('U1', 'C9', 'hello again');
  await r.event('hello again');
  assert.equal(r.slack.sockets.size, 1);
});

test('whatever is wrong at the start is reported, and heals', async (t) => {
  for (const [fault, detail] of [
    [() => 503, /503/],
    [({ method }) => method === 'auth.test' && 'invalid_auth', /SLACK_BOT_TOKEN/],
    [({ method }) => method === 'apps.connections.open' && 'invalid_auth', /SLACK_APP_TOKEN/],
  ] as const) {
    const r = await rig(t, { start: false });
    r.slack.fail = fault;
    r.channel.start();
    await until(`health to say ${detail}`, () => detail.test(r.channel.health().detail));
    r.slack.fail = undefined;
    await until('green health', () => r.channel.health().ok || void r.clock.advance(2000));
    for (const token of [r.slack.botToken, r.slack.appToken]) assert.ok(!r.logs.join('').includes(token));
  }
});

test('a token revoked while running turns health red', async (t) => {
  const r = await rig(t);
  r.slack.fail = () => 'token_revoked';
  await assert.rejects(r.channel.send({ channel: 'slack:C1' }, { text: 'x' }, 'k'));
  assert.match(r.channel.health().detail, /token_revoked/);
});

test('stop leaves no timer or socket, whatever was in progress', async (t) => {
  for (const hung of ['apps.connections.open', 'auth.test', 'conversations.history', 'users.info']) {
    const r = await rig(t, { start: false });
    const held = [];
    r.slack.drop = ({ method }) => method === hung && held.push(method);
    r.channel.start();
    r.slack.mention('U1', 'C1', 'hello');
    await until(hung, () => held.length);
    await r.channel.stop();
    assert.deepEqual([r.timers.size, r.channel.health().ok], [0, false], hung);
    await until('the socket to close', () => !r.slack.sockets.size);
  }
});
