import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ACME, createWorld, GLOBEX, LEAD, OPERATOR, SHARED, STAFF } from '../../support/world.ts';

const deleteDraft = { calls: [['delete_file', { path: 'draft.md' }]] };

test("no client's shared channel serves for review", async (t) => {
  const files = { 'clients/globex/workspace/draft.md': 'x' };
  const world = await createWorld(t, { settings: { review_channel: `slack:${SHARED}` }, files });
  await world.sees('Name a team channel');
  world.script(deleteDraft);
  world.slack.mention(STAFF, GLOBEX, 'tidy up');
  assert.equal((await world.card('draft.md')).channel, GLOBEX);
  assert.deepEqual(
    world.slack.messages.filter(({ channel }) => channel === SHARED),
    [],
  );
});

test("a parked run does not resume in a channel that has been opened to the client's people", async (t) => {
  const world = await createWorld(t, { files: { 'clients/acme/workspace/draft.md': 'x' } });
  world.script(deleteDraft);
  world.slack.mention(STAFF, ACME, 'tidy up');
  const card = await world.card('draft.md');
  world.home.write('clients/acme/client.yaml', `shared_channels: slack:${ACME}\napprovers: slack:${LEAD}\n`);
  world.slack.press(LEAD, card, 'Approve');
  await world.sees('Cancelled');
  await world.settle();
  assert.equal(world.requests().length, 1);
});

test('an operator reaches the shared skills from a review channel', async (t) => {
  const files = {
    'skills/systems/tides/SKILL.md': '---\nname: tides\ndescription: Use when asked for tides.\n---\nLook.',
  };
  const world = await createWorld(t, { settings: { review_channel: 'slack:C0REVIEW' }, files });
  world.slack.command(OPERATOR, 'C0REVIEW', '/skills');
  assert.equal((await world.sees('Use when asked for tides')).channel, 'C0REVIEW');
});
