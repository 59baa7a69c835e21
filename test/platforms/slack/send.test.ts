import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { unusedPort } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { rig } from './rig.ts';

const C1 = { channel: 'slack:C1' };
const idle = (t, options = {}) => rig(t, { start: false, options });

test('an edit stays in its thread and unfurls nothing, and a deleted message cannot be edited', async (t) => {
  const { slack, channel } = await idle(t);
  const place = { ...C1, thread: '1.000001' };
  const id = await channel.send(place, { text: 'draft' }, 'k');
  await channel.edit(place, id, { text: 'Hi' }, 'k');
  assert.deepEqual([slack.messages[0].text, slack.messages[0].thread], ['Hi', '1.000001']);
  for (const { params } of slack.calls)
    assert.deepEqual([params.unfurl_links, params.unfurl_media], ['false', 'false']);
  await channel.remove(place, id);
  await assert.rejects(channel.edit(place, id, { text: 'x' }, 'k'), { failure: 'gone' });
});

test('streams share the rate of updates', async (t) => {
  const { channel, clock } = await idle(t);
  const alone = channel.editIntervalMs(C1);
  for (const key of 'abc') await channel.edit(C1, await channel.send(C1, { text: key }, key), { text: 'more' }, key);
  assert.equal(channel.editIntervalMs(C1), 3 * alone);
  clock.advance(MINUTE);
  assert.equal(channel.editIntervalMs(C1), alone);
});

test('each failure is named, and nothing is sent twice', async (t) => {
  const r = await idle(t);
  const cases = [
    [
      { status: 429, retryAfter: 7 },
      { failure: 'later', retryAfterMs: 7000 },
    ],
    [429, { failure: 'later' }],
    ['service_unavailable', { failure: 'later' }],
    ['token_revoked', { failure: 'later' }],
    [500, { failure: 'unknown' }],
    ['fatal_error', { failure: 'unknown' }],
    ['<html>', { failure: 'unknown' }],
    ['is_archived', { failure: 'refused' }],
    ['not_in_channel', { failure: 'refused' }],
  ];
  for (const [fault, expected] of cases) {
    r.slack.fail = () => fault;
    await assert.rejects(r.channel.send(C1, { text: 'x' }, 'k'), { name: 'SendError', ...(expected as object) });
  }
  assert.equal(r.slack.calls.length, cases.length);
  const down = await idle(t, { apiUrl: `http://127.0.0.1:${await unusedPort()}/api/` });
  await assert.rejects(down.channel.send(C1, { text: 'x' }, 'k'), { failure: 'later' });
});

test('a post that is never answered times out, and is then found by its key', async (t) => {
  const { slack, channel, clock } = await idle(t);
  slack.pageSize = 2;
  const root = slack.say('U1', 'C1', 'root');
  for (const place of [{ ...C1, thread: root.ts }, C1, { channel: 'slack:U1' }]) {
    const [since, shown] = [clock.now(), slack.messages.length];
    const chatter = () => [1, 2, 3].map(() => slack.say('U1', 'C1', 'chatter', (place as any).thread));
    chatter();
    slack.stall = ({ method }) => method === 'chat.postMessage';
    const failed = assert.rejects(channel.send(place, { text: 'x' }, 'lost'), { failure: 'unknown' });
    const posted = await until('the post', () => slack.messages[shown]);
    clock.advance(MINUTE);
    await failed;
    chatter();
    assert.equal(await channel.find(place, 'lost', since), posted.ts);
    assert.equal(await channel.find(place, 'never sent', since), undefined);
  }
  slack.fail = () => 'missing_scope';
  await assert.rejects(channel.find(C1, 'lost', 0), /missing_scope/);
});

test('find does not call a message absent when it could not look through them all', async (t) => {
  const { slack, channel } = await idle(t);
  slack.pageSize = 1;
  await channel.send(C1, { text: 'x' }, 'buried');
  for (let i = 0; i < 12; i++) slack.say('U1', 'C1', 'chatter');
  await assert.rejects(channel.find(C1, 'buried', 0), /too many/);
});

test('refused formatting falls back to plain text, keeps its buttons, and is logged', async (t) => {
  const { slack, channel, logs } = await idle(t);
  slack.fail = ({ params }) => params.blocks.some((block) => block.type === 'markdown') && 'invalid_blocks';
  const text = Array.from({ length: 400 }, (_, i) => `line ${i}: a < b && c`).join('\n');
  await channel.send(C1, { text, buttons: [{ label: 'Approve', action: 'a' }] }, 'k');
  assert.equal(slack.messages[0].text.replaceAll('\n\n', '\n'), text);
  assert.equal(slack.messages[0].buttons.length, 1);
  assert.match(logs.join(''), /plain text/);
  slack.fail = ({ params }) => params.blocks.length > 0 && 'invalid_blocks';
  await channel.send(C1, { text }, 'k');
  assert.equal(slack.messages[1].text, text);
});

test('a message for one person reaches nobody else, by whichever way works', async (t) => {
  const { slack, channel, events } = await rig(t);
  slack.command('U1', 'C1', '/skills');
  const { replyHandle } = await until('the command', () => events[0]);
  const tell = async (place, handle?) => {
    await channel.send(place, { text: 'psst', onlyFor: { person: 'slack:U1', replyHandle: handle } }, 'k');
    const { channel: where, thread, ephemeralFor } = slack.messages.at(-1);
    return [slack.calls.at(-1).method, where, thread, ephemeralFor];
  };
  assert.deepEqual(await tell(C1, replyHandle), ['respond', 'C1', undefined, 'U1']);
  slack.fail = ({ method }) => method === 'respond' && 404;
  assert.deepEqual(await tell(C1, replyHandle), ['chat.postEphemeral', 'C1', undefined, 'U1']);
  const thread = slack.say('U1', 'C1', '!whoami').ts;
  assert.deepEqual(await tell({ ...C1, thread }), ['chat.postEphemeral', 'C1', undefined, 'U1']);
  slack.say('U1', 'C1', 'a reply', thread);
  assert.deepEqual(await tell({ ...C1, thread }), ['chat.postEphemeral', 'C1', thread, 'U1']);
  slack.fail = ({ method }) => method === 'chat.postEphemeral' && 'channel_not_found';
  assert.deepEqual(await tell(C1), ['chat.postMessage', 'D1', undefined, undefined]);
});

test('a file arrives whole in its thread and can be found; a private one goes by DM', async (t) => {
  const { slack, channel } = await idle(t);
  const place = { ...C1, thread: slack.say('U1', 'C1', 'root').ts };
  const bytes = Buffer.from([0, 255, 13, 10, 200]);
  const file = { name: '报价.bin', base64: bytes.toString('base64') };
  await channel.send(place, { text: 'The whole call', file }, 'k');
  const [shown] = slack.messages;
  assert.deepEqual([shown.file.name, shown.file.bytes, shown.thread], [file.name, bytes, place.thread]);
  assert.match(shown.text, /The whole call/);
  assert.equal(await channel.find(place, 'k', 0), shown.ts);
  await channel.send(place, { text: '', file: { ...file, base64: '' }, onlyFor: { person: 'slack:U1' } }, 'p');
  assert.deepEqual([slack.messages[1].channel, slack.messages[1].thread], ['D1', undefined]);
});

test('a thread is read across pages without our own words, however long it is', async (t) => {
  const { slack, channel } = await idle(t);
  slack.pageSize = 60;
  const alert = { subtype: 'bot_message', bot_id: 'B9', username: 'Pager', attachments: [{ text: 'disk full' }] };
  const place = { ...C1, thread: slack.write({ channel: 'C1', ...alert }).ts };
  for (let i = 0; i < 250; i++) slack.say('U1', 'C1', `reply ${i}`, place.thread);
  await channel.send(place, { text: 'ours' }, 'k');
  const { messages: said, complete } = await channel.readThread(place);
  assert.deepEqual([said[0].text, said[0].sender.outsider], ['disk full', true]);
  assert.deepEqual([said.length, said[1].text, said.at(-1).text, complete], [251, 'reply 0', 'reply 249', true]);
});
