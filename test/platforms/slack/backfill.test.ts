import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MINUTE } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';
import { rig } from './rig.ts';

const texts = (r) => r.events.map((event) => event.text);

test('what was missed is fetched once and in order, and nothing from before the first start', async (t) => {
  const r = await rig(t, { start: false });
  r.slack.offline = true;
  const buried = r.slack.mention('U1', 'C1', 'too early');
  for (let i = 0; i < 8; i++) r.slack.say('U1', 'C1', 'too early');
  const recent = r.slack.say('U1', 'C1', 'too early');
  r.slack.dm('U1', 'too early');
  r.slack.pageSize = 3;
  r.host.activeThreads = (channel) => (channel === 'slack:C1' ? [buried.ts] : []);
  r.clock.advance(1000);
  await r.start();
  await r.stop();
  r.clock.advance(HOUR);
  r.slack.mention('U1', 'C1', 'one');
  r.slack.mention('U1', 'C1', 'two', recent.ts);
  r.slack.say('U1', 'C1', 'three', buried.ts);
  for (const text of ['four', 'five', 'six']) r.slack.mention('U1', 'C1', text);
  r.slack.dm('U7', 'unlisted');
  r.slack.dm('U1', 'listed');
  r.clock.advance(HOUR);
  await r.start();
  await r.stop();
  await r.start();
  assert.deepEqual(texts(r), ['one', 'two', 'three', 'four', 'five', 'six', 'listed', 'unlisted']);
  assert.deepEqual(r.events[1].place, { channel: 'slack:C1', thread: recent.ts });
});

test('a reconnect fetches the gap, and so does a routine pass', async (t) => {
  const r = await rig(t);
  r.slack.offline = true;
  r.slack.mention('U1', 'C1', 'in the gap');
  r.slack.disconnect();
  await r.event('in the gap');
  r.slack.mention('U1', 'C1', 'lost in silence');
  // A jump during a pass would time its request out.
  const resting = () => [...r.timers.values()].includes(30 * MINUTE);
  await until('a routine pass', () => r.events.length === 2 || void (resting() && r.clock.advance(HOUR)));
});

test('a refusal skips one place, and a passing fault loses nothing across a restart', async (t) => {
  const r = await rig(t);
  await r.stop();
  r.slack.offline = true;
  r.host.known = () => ({ channels: ['slack:CGONE', 'slack:C1'], people: ['slack:U1'] });
  r.slack.mention('U1', 'C1', 'behind a fault');
  r.slack.dm('U1', 'by DM');
  r.clock.advance(HOUR);
  const refusals = ({ method, params }) =>
    (params.channel === 'CGONE' && 'not_in_channel') || (method === 'conversations.list' && 'missing_scope');
  r.slack.fail = (call) => refusals(call) || (call.params.channel === 'C1' && 500);
  r.channel.start();
  await r.event('by DM');
  await r.stop();
  r.slack.fail = refusals;
  await r.start();
  assert.deepEqual(texts(r), ['by DM', 'behind a fault']);
});

test('many channels are read at a pace, and Retry-After is obeyed', async (t) => {
  const r = await rig(t, { start: false });
  r.host.known = () => ({ channels: Array.from({ length: 40 }, (_, i) => `slack:C${i}`), people: [] });
  const asked = [];
  r.slack.fail = ({ method }) =>
    method === 'conversations.history' && asked.push(r.clock.now()) === 30 && { status: 429, retryAfter: 5 };
  r.channel.start();
  // Time is not hurried during a call, which would otherwise time out.
  const pausing = () => [...r.timers.values()].every((ms) => ms <= 7000);
  await until('the pass', () => r.state.get('read-until') || void (pausing() && r.clock.advance(250)));
  assert.equal(asked.length, 41);
  assert.ok(asked[30] - asked[29] >= 5000 && asked[40] - asked[0] >= MINUTE / 3);
});
