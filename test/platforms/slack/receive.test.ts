import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { decode, withoutMention } from '../../../src/platforms/slack/decode.ts';
import { BOT } from '../../fakes/slack.ts';
import { until } from '../../support/wait.ts';
import { rig } from './rig.ts';

test('a mention that arrives twice, and again after a restart, is one event', async (t) => {
  const r = await rig(t);
  r.slack.users.set('U1', { real_name: '李雷', tz: 'Asia/Shanghai' });
  const message = r.slack.mention('U1', 'C1', 'is a < b && c?');
  await r.acknowledged();
  assert.equal(r.callsTo('users.info').length, 1);
  await r.stop();
  r.clock.advance(6 * MINUTE);
  await r.start();
  r.slack.redeliver({ ...message, client_msg_id: undefined });
  await r.acknowledged();
  assert.deepEqual(r.events, [
    {
      kind: 'message',
      key: `slack:C1:${message.ts}`,
      messageId: message.ts,
      place: { channel: 'slack:C1', thread: message.ts },
      sender: { id: 'slack:U1', name: '李雷', outsider: false, timezone: 'Asia/Shanghai' },
      text: 'is a < b && c?',
      at: Math.floor(Number(message.ts) * 1000),
      link: `https://t.example/archives/C1/p${message.ts.replace('.', '')}`,
      ...{ addressee: 'bot', direct: false, external: false, inThread: false },
    },
  ]);
});

test('one send under two timestamps is one event, also after a restart', async (t) => {
  const r = await rig(t);
  const { user, channel, text, client_msg_id } = r.slack.mention('U1', 'C9', 'once');
  const twin = r.slack.write({ user, channel, text, client_msg_id });
  await r.acknowledged();
  await r.stop();
  await r.start();
  r.slack.redeliver(twin);
  await r.acknowledged();
  assert.equal(r.events.length, 1);
});

test('threads, DMs, addressees, files and forwarded messages are described', async (t) => {
  const { slack, event } = await rig(t);
  slack.users.set('U2', { profile: { display_name: 'lead' } });
  const root = slack.say('U1', 'C1', 'chatter');
  slack.say('U1', 'C1', 'over to <@U2>', root.ts);
  const dm = slack.dm('U1', 'privately');
  slack.dm('U1', 'threaded', dm.ts);
  slack.write({ user: 'U1', channel: 'C1', text: 'attached', subtype: 'file_share', files: [{ name: '报价.pdf' }] });
  slack.write({ user: 'U1', channel: 'C1', text: 'see this', attachments: [{ is_share: true, text: 'a &amp; b' }] });
  assert.equal((await event('chatter')).addressee, 'nobody');
  const reply = await event('over to @lead (slack:U2)');
  assert.deepEqual([reply.addressee, reply.inThread, reply.place.thread], ['other', true, root.ts]);
  const direct = await event('privately');
  assert.deepEqual([direct.place, direct.direct, direct.addressee], [{ channel: 'slack:U1' }, true, 'bot']);
  assert.deepEqual((await event('threaded')).place, { channel: 'slack:U1', thread: dm.ts });
  assert.deepEqual(
    (await event('attached')).files.map(({ name }) => name),
    ['报价.pdf'],
  );
  assert.deepEqual((await event('see this')).embeds, [{ kind: 'forward', text: 'a & b' }]);
});

test('wire text reads as it was typed', () => {
  const cases = {
    '<@UB>: hi <@U2> and <@U3>': 'hi @lead (slack:U2) and @U3 (slack:U3)',
    '<@UB|steward>，你好': '你好',
    'ask <@UB> later': 'ask later',
    '&amp;lt; &lt;@U2&gt;': '&lt; <@U2>',
    '<https://a.example/?x=1&amp;y=2>': 'https://a.example/?x=1&y=2',
    '<https://a.example|the plan> <http://a.example|a.example>': 'the plan (https://a.example) a.example',
    '<mailto:a@b.example|a@b.example>': 'a@b.example',
    '<#C1|general> <#C2|> <!here> <!subteam^S1|@ops>': '#general (slack:C1) #C2 (slack:C2) @here @ops',
  };
  for (const [wire, text] of Object.entries(cases))
    assert.equal(decode(withoutMention(wire, 'UB'), new Map([['U2', 'lead']])), text);
});

test('our own messages, edits, joins and unknown events are acknowledged and ignored', async (t) => {
  const r = await rig(t);
  r.slack.write({ user: BOT, channel: 'C1', text: 'ours' });
  r.slack.write({ user: 'U1', channel: 'C1', text: `<@${BOT}> edited`, edited: { ts: '1.1' } });
  for (const subtype of ['message_changed', 'message_deleted', 'channel_join']) {
    r.slack.write({ user: 'U1', channel: 'C1', text: 'x', subtype });
  }
  r.slack.event({ type: 'reaction_added' });
  for (const socket of r.slack.sockets) for (const frame of ['null', '{', '[]']) socket.send(frame);
  r.slack.say('U1', 'C1', 'real');
  await r.acknowledged();
  assert.deepEqual(
    r.events.map((event) => event.text),
    ['real'],
  );
});

test('guests, other workspaces, bots and people that Slack will not name are outsiders', async (t) => {
  const { slack, event, clock } = await rig(t);
  slack.guests.add('UGUEST');
  slack.users.set('UOTHER', { team_id: 'T9' }).set('UAPP', { is_bot: true });
  slack.fail = ({ params }) => (params.user === 'UHIDDEN' || params.channel === 'CHIDDEN') && 'missing_scope';
  for (const user of ['UGUEST', 'UOTHER', 'UAPP', 'UHIDDEN']) {
    slack.mention(user, 'C1', user);
    assert.equal((await event(user)).sender.outsider, true, user);
  }
  slack.connectChannels.add('C1');
  slack.mention('U1', 'C1', 'just shared');
  assert.equal((await event('just shared')).external, true);
  slack.guests.add('U1');
  clock.advance(6 * MINUTE);
  slack.mention('U1', 'C1', 'demoted');
  assert.equal((await event('demoted')).sender.outsider, true);
});

test('nothing is acknowledged until it is stored, and it arrives once the fault has passed', async (t) => {
  for (const fault of ['look-up', 'disk']) {
    const r = await rig(t);
    const { accept } = r.host;
    if (fault === 'disk') r.host.accept = () => assert.fail('disk full');
    else r.slack.fail = ({ method }) => method === 'users.info' && 500;
    r.slack.mention('U1', 'C1', 'precious');
    await until('both failures', () => r.logs.filter((line) => line.includes('unacknowledged')).length === 2);
    assert.deepEqual([r.events.length, r.slack.unacknowledged.size], [0, 2]);
    r.host.accept = accept;
    r.slack.fail = undefined;
    await r.hurry('the message', () => r.events.length);
  }
});

test('a slow look-up keeps its channel in order and holds up no other', async (t) => {
  const r = await rig(t);
  r.slack.drop = ({ params }) => params.user === 'USLOW';
  r.slack.say('U1', 'C1', 'first <@USLOW>');
  r.slack.say('U1', 'C1', 'second');
  r.slack.say('U1', 'C2', 'elsewhere');
  await r.event('elsewhere');
  await r.hurry('the rest', () => r.events.length === 3);
  assert.deepEqual(
    r.events.map((event) => event.text),
    ['elsewhere', 'first @USLOW (slack:USLOW)', 'second'],
  );
});

test('slash commands', async (t) => {
  const r = await rig(t);
  r.slack.command('U1', 'C1', '/remember', 'R&D is\n<5%');
  r.slack.command('U1', 'C1', '/steward', 'Client  acme corp');
  r.slack.command('U1', 'C1', '/steward');
  await r.acknowledged();
  r.slack.command('U1', 'U1', '/skills');
  await r.acknowledged();
  assert.deepEqual(
    r.events.map(({ name, args, place, direct }) => [name, args, place, direct]),
    [
      ['remember', 'R&D is\n<5%', { channel: 'slack:C1' }, false],
      ['client', 'acme corp', { channel: 'slack:C1' }, false],
      ['help', '', { channel: 'slack:C1' }, false],
      ['skills', '', { channel: 'slack:U1' }, true],
    ],
  );
});

test('a command that cannot be checked is not run, and the person is told', async (t) => {
  const r = await rig(t);
  r.host.language = () => 'zh';
  r.slack.fail = ({ method }) => method === 'conversations.info' && 503;
  r.slack.command('U1', 'C1', '/remember', 'x');
  const notice = await until('the notice', () => r.slack.messages[0]);
  assert.match(notice.text, /请再试一次/);
  assert.deepEqual([notice.ephemeralFor, r.events], ['U1', []]);
});

test('a press arrives at once, and one that asks arrives with its answer', async (t) => {
  const r = await rig(t);
  const buttons = [
    { label: 'Approve', action: 'yes:1', style: 'primary' },
    { label: 'Reject, and tell the agent why not', action: 'no:1', ask: 'Why?' },
  ];
  const place = { channel: 'slack:C1', thread: '1.000001' };
  await r.channel.send(place, { text: 'card', buttons }, 'a');
  await r.channel.send({ channel: 'slack:U2' }, { text: 'card', buttons }, 'b');
  r.slack.press('U2', r.slack.messages[0], 'Reject');
  await r.acknowledged();
  assert.deepEqual([r.slack.modals[0].blocks[0].label.text, r.events], ['Why?', []]);
  r.slack.press('U2', r.slack.messages[0], 'Reject', '太贵 <&>');
  await until('the answer', () => r.events.length);
  r.slack.press('U2', r.slack.messages[1], 'Approve');
  await r.acknowledged();
  assert.deepEqual(
    r.events.map(({ kind, action, input, place, sender }) => [kind, action, input, place, sender.id]),
    [
      ['press', 'no:1', '太贵 <&>', place, 'slack:U2'],
      ['press', 'yes:1', undefined, { channel: 'slack:U2' }, 'slack:U2'],
    ],
  );
});

test("Slack's notice that it is dropping events is logged", async (t) => {
  const r = await rig(t);
  r.slack.deliver('events_api', { type: 'app_rate_limited', minute_rate_limited: 1 });
  await r.acknowledged();
  assert.match(r.logs.join(''), /dropping events/);
});
