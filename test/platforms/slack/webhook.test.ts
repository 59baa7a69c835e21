import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { rig } from './rig.ts';

async function overHttp(t) {
  const r = await rig(t, { options: { appToken: undefined, signingSecret: 'shared secret' } });
  const post = (body, { secret = 'shared secret', age = 0 } = {}) => {
    const timestamp = String(Math.floor(r.clock.now() / 1000) - age);
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    const headers = { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
    return r.channel.webhook.handle(new Request('http://bot', { method: 'POST', headers, body }));
  };
  const latest = () => [...r.slack.unacknowledged.values()].at(-1).payload;
  return { ...r, post, latest };
}

test('the challenge, events, commands and presses arrive by HTTP', async (t) => {
  const { slack, channel, events, post, latest } = await overHttp(t);
  assert.equal(channel.webhook.path, '/slack/events');
  assert.equal(await (await post('{"type":"url_verification","challenge":"abc"}')).text(), 'abc');
  slack.mention('U1', 'C1', '你好');
  assert.equal((await post(JSON.stringify(latest()))).status, 200);
  slack.command('U1', 'C1', '/remember', 'a+b & c');
  assert.equal((await post(String(new URLSearchParams(latest())))).status, 200);
  await channel.send({ channel: 'slack:C1' }, { text: 'card', buttons: [{ label: 'Approve', action: 'yes' }] }, 'k');
  slack.press('U1', slack.messages[0], 'Approve');
  assert.equal((await post(String(new URLSearchParams({ payload: JSON.stringify(latest()) })))).status, 200);
  assert.deepEqual(
    events.map((event) => event.text ?? event.args ?? event.action),
    ['你好', 'a+b & c', 'yes'],
  );
  assert.equal(slack.sockets.size, 0);
});

test('unsigned, wrongly signed, stale and unstored requests are not acknowledged', async (t) => {
  const { slack, channel, host, events, post, latest } = await overHttp(t);
  slack.mention('U1', 'C9', 'hello');
  const body = JSON.stringify(latest());
  assert.equal((await channel.webhook.handle(new Request('http://bot', { method: 'POST', body }))).status, 401);
  for (const wrong of [{ secret: 'guess' }, { age: 400 }, { age: -400 }]) {
    assert.equal((await post(body, wrong)).status, 401);
  }
  assert.equal((await post('{"cut')).status, 400);
  assert.deepEqual(events, []);
  host.accept = () => assert.fail('disk full');
  assert.equal((await post(body)).status, 503);
});
