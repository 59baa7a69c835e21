import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addTurnItem, createConversation } from '../../../src/core/store/conversations.ts';
import { awaitingStep } from '../../../src/core/store/runs.ts';
import { createWorld, TG, textIn } from '../../support/world.ts';

test('what comes as several messages is heard whole and answered once, in a DM and in a group', async (t) => {
  const world = await createWorld(t);
  const { telegram } = world;
  const forward_origin = { type: 'hidden_user', sender_user_name: 'Ada' };
  const long = 'and so on '.repeat(400);
  const page = (words, more = {}) => ({ document: telegram.file(words, { file_name: 'page.txt' }), ...more });
  let round = 0;
  for (const chat of [TG.member, TG.group]) {
    const say = (text, fields?) => telegram.say(TG.member, chat, text, fields);
    for (const send of [
      (a, b) => [say(`@steward_bot ${a} ${long}`), say(b)],
      (a, b) => [say(`${a} ${long}`), say(`${b} @steward_bot`)],
      (a, b) => [say('@steward_bot compare'), say(a, { forward_origin }), say(b, { forward_origin })],
      (a, b) => [
        say(undefined, page(a, { media_group_id: a, caption: '@steward_bot read' })),
        say(undefined, page(b, { media_group_id: a })),
      ],
    ]) {
      round++;
      world.script({ text: `answer-${round}.` });
      send(`first${round}q`, `second${round}q`);
      await world.sees(`answer-${round}.`);
      assert.match(textIn(world.requests().at(-1)), new RegExp(`first${round}q.*second${round}q`));
      assert.equal(telegram.messages.length, round);
    }
  }
});

test('a step waits a second after a message that may be one part of several, and not after any other', async (t) => {
  const world = await createWorld(t);
  let now = Date.now();
  const client = { db: world.client().db, clock: { now: () => now } } as any;
  // All inside one transaction that is undone, so that the running bot never sees it.
  const check = () => {
    const { id } = createConversation(client, { channel: 'telegram:7' }, { audience: 'team', clientFacing: false });
    const add = (event) => addTurnItem(client, id, { kind: 'message', event });
    add({ partial: true });
    assert.equal(awaitingStep(client).get(id).from, now + 1000);
    now += 1001;
    assert.equal(awaitingStep(client).get(id).from, 0);
    add({ partial: true });
    add({});
    assert.equal(awaitingStep(client).get(id).from, 0);
    throw new Error('undo');
  };
  assert.throws(() => client.db.$client.transaction(check)(), /^Error: undo$/);
});
