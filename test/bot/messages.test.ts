import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createWorld } from '../support/world.ts';

test('a mention, which Slack delivers twice, gets one run and one reply in its thread', async (t) => {
  const world = await createWorld(t);
  const { message, reply, request } = await world.ask('hello');
  await world.settle();
  assert.equal(reply.thread, message.ts);
  assert.equal(world.slack.messages.length, 1);
  assert.equal(world.requests().length, 1);
  assert.match(JSON.stringify(request.system), /calm and exact/);
  assert.doesNotMatch(JSON.stringify(request), /Globex/);
});
