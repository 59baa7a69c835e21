import assert from 'node:assert/strict';
import { test } from 'node:test';
import { outbox } from '../../../src/core/store/common-schema.ts';
import { enqueueMessage, upsertMessage, withdraw } from '../../../src/core/store/outbox.ts';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, TG } from '../../support/world.ts';

const HERE = { channel: `slack:${ACME}` } as const;

/** Posts straight into the outbox, and skips the waits between tries. */
async function outboxWorld(t) {
  const world = await createWorld(t);
  const client = world.client();
  const write = (change) => client.commit(() => change(client));
  return {
    world,
    slack: world.slack,
    write,
    post: (...posts) => write(() => posts.map((post) => enqueueMessage(client, HERE, post))),
    texts: () => world.slack.messages.filter(({ channel }) => channel === ACME).map(({ text }) => text),
    hurry: (what, probe) =>
      until(what, () => {
        const rows = client.db.select().from(outbox).all();
        if (rows.some(({ dueAt }) => dueAt > world.clock.now()))
          write(() => client.db.update(outbox).set({ dueAt: 0 }).run());
        return probe();
      }),
  };
}

const holds = ({ params }, text) => JSON.stringify(params).includes(text);
const NOTICE = /^I could not post a message here/;

test('a message that Slack keeps failing goes in plain form, or is given up aloud, and the next ones follow', async (t) => {
  const { world, slack, post, texts, hurry } = await outboxWorld(t);
  slack.fail = (call) =>
    (holds(call, 'Poison') || (holds(call, 'Fancy') && holds(call, '"markdown"'))) && 'internal_error';
  const long = ['First', 'Poison', 'Third'].map((word) => `${word} ${'filler '.repeat(1200)}`).join('\n\n');
  post('**Fancy**', long, 'Behind');
  await hurry('the last message', () => texts().includes('Behind'));
  const [fancy, first, notice, third] = texts();
  assert.match(`${fancy} ${first} ${third}`, /Fancy.* First.* Third/s);
  assert.match(notice, NOTICE);
  assert.equal(texts().length, 5);
  assert.match((await world.sees('could not be delivered')).text, /internal.*error/);
});

test('a card that cannot be shown whole shows no buttons, and a failed upload keeps its caption', async (t) => {
  const { slack, post, texts, hurry } = await outboxWorld(t);
  slack.fail = (call) => (holds(call, 'Poison') || call.method === 'files.completeUploadExternal') && 500;
  const text = ['Poison', 'Rest'].map((word) => `${word} ${'filler '.repeat(1200)}`).join('\n\n');
  const file = { name: 'rates.txt', base64: 'eA==' };
  post({ text, buttons: [{ label: 'Approve', action: 'approve:x' }] }, { text: 'New rates', file }, 'Behind');
  await hurry('the last message', () => texts().includes('Behind'));
  assert.match(texts()[0], NOTICE);
  assert.match(texts()[1], /could not send .*rates\.txt/);
  assert.deepEqual(texts().slice(2), ['New rates', 'Behind']);
  assert.ok(slack.messages.every(({ buttons }) => buttons.length === 0));
});

test('an answer whose draft cannot be edited is sent anew, and a stuck removal holds up nothing', async (t) => {
  const { world, slack, write, post, texts, hurry } = await outboxWorld(t);
  write((client) => ['one', 'two'].map((key) => upsertMessage(client, key, HERE, { text: `Draft ${key}` }, 'open')));
  await world.sees('Draft two');
  const stuck = world.shown('Draft one')[0].ts;
  slack.fail = ({ method, params }) =>
    (method === 'chat.update' || (method === 'chat.delete' && params.ts === stuck)) && 'internal_error';
  write((client) => [withdraw(client, 'one'), upsertMessage(client, 'two', HERE, { text: 'Final' }, 'final')]);
  post('Behind');
  await hurry('the last message', () => texts().includes('Behind'));
  assert.deepEqual(texts(), ['Draft one', 'Final', 'Behind']);
});

test('whenever an outage ends, every message arrives once and in order, with no notice left', async (t) => {
  const { world, slack, post, texts, hurry } = await outboxWorld(t);
  for (let length = 1; length <= 12; length++) {
    let left = length;
    slack.messages.length = 0;
    slack.fail = ({ method }) => method === 'chat.postMessage' && left-- > 0 && 503;
    post('One', 'Two');
    await hurry('both', () => texts().includes('Two'));
    assert.deepEqual(texts(), ['One', 'Two'], `after ${length} failures`);
  }
  assert.deepEqual(world.shown('could not'), []);
});

test('the operators hear of a channel that takes nothing for minutes, and its messages are kept', async (t) => {
  const { world, slack, write, post, texts, hurry } = await outboxWorld(t);
  slack.fail = ({ method, params }) => method === 'chat.postMessage' && params.channel === ACME && 'internal_error';
  post('Kept');
  write(({ db }) =>
    db
      .update(outbox)
      .set({ changedAt: world.clock.now() - 6 * MINUTE })
      .run(),
  );
  assert.equal((await hurry('the notice', () => world.shown('I keep trying')[0])).channel, 'D0OPERATOR');
  slack.fail = undefined;
  await hurry('the message', () => texts().includes('Kept'));
});

test('someone in a Telegram group who has never opened the bot is told how to get a private answer', async (t) => {
  const { world, write } = await outboxWorld(t);
  world.telegram.fail('sendMessage', {
    code: 403,
    description: "Forbidden: bot can't initiate conversation with a user",
  });
  const post = { text: 'Secret', onlyFor: { person: `telegram:${TG.member}` } } as const;
  write((client) => enqueueMessage(client, { channel: `telegram:${TG.group}` }, post));
  await world.sees('Open a chat with me');
  assert.deepEqual(world.shown('Secret'), []);
});
