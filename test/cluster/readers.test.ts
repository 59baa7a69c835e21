import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redisSkip as skip } from '../support/redis.ts';
import { until } from '../support/wait.ts';
import { LEAD, TG } from '../support/world.ts';
import { createCluster } from './cluster.ts';

test('a worker knows who was vouched for before its client came, and who joins later', { skip }, async (t) => {
  const files = { 'clients/acme/memory/MEMORY.md': '- The margin is Vermilion\n' };
  const { world, worker, move } = await createCluster(t, { files });
  const { telegram, slack } = world;
  worker('east');
  const knowsNote = async (text) => {
    world.script({ text: `re: ${text}` });
    telegram.mention(TG.member, TG.group, text);
    await world.sees(`re: ${text}`);
    return JSON.stringify(world.requests().at(-1)).includes('Vermilion');
  };
  telegram.membersOf(TG.group).add(4242);
  assert.equal(await knowsNote('one'), false);
  const card = await until('the card', () => world.shown('who 1 of').find(({ channel }) => channel === 'D0LEAD'));
  slack.press(LEAD, card, 'They are all ours');
  await world.sees('vouched for');

  await move('acme', 'east');
  assert.equal(await knowsNote('two'), true);
  telegram.join(TG.stranger, TG.group);
  assert.equal(await knowsNote('three'), false);
});
