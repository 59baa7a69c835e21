import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shortId } from '../../../src/core/util/ids.ts';
import { knownSkills } from '../../../src/features/skills/duplicates.ts';
import { openCandidates } from '../../../src/features/skills/staging.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, STAFF, TG } from '../../support/world.ts';
import { createShelf, liveFile, skillOf } from './shelf.ts';

test("a candidate is shown to its own client, or its DM's owner and approvers, and in an operator's DM", async (t) => {
  const world = await createShelf(t, { files: { [liveFile('tides')]: skillOf('tides', 'Use Dover.') } });
  const from = { client: 'acme', channel: '' };
  const upgrade = world.stage('tides', 'Use Newlyn.', from);
  world.stage('ferries', 'Use Leith.', { ...from, audience: `private:telegram:${TG.member}` });
  const hash = upgrade.hash.slice(0, 8);
  const commands = [
    'staged',
    'history',
    'diff tides',
    'diff ferries',
    `diff ${shortId(upgrade)}`,
    `diff tides ${hash}`,
  ];
  async function seen(id, channel) {
    const client = world.client(id);
    const context = { client, libraries: [client.library, client.library.parent], places: [{ channel }] };
    let replies = '';
    for (const command of commands) replies += await world.run(command, OPERATOR, context).catch(() => '');
    return [/Newlyn/.test(replies) || replies.includes(hash.slice(0, 6)), /Leith|ferries/.test(replies)];
  }
  assert.deepEqual(await seen('globex', `slack:${GLOBEX}`), [false, false]);
  assert.deepEqual(await seen('acme', `slack:${ACME}`), [true, false]);
  for (const person of [`telegram:${TG.member}`, `slack:${LEAD}`])
    assert.deepEqual(await seen('acme', person), [true, true]);
  assert.deepEqual(await seen('globex', `slack:${OPERATOR}`), [true, true]);

  const stagedFor = (id, audience) =>
    knownSkills(world.bot.owner.contextFor(world.client(id)), { audience, clientFacing: false })
      .filter(({ state }) => state === 'staged')
      .map(({ name }) => name);
  assert.deepEqual([stagedFor('acme', 'team'), stagedFor('globex', `private:slack:${OPERATOR}`)], [['tides'], []]);
  world.stage('tides', 'Use Harwich.', { client: 'globex', channel: '' });
  assert.equal(openCandidates(world.shared()).length, 3);
});

test('a shared candidate is neither posted nor edited in a channel that has gone to another client', async (t) => {
  const world = await createShelf(t);
  const candidate = world.stage('tides', 'Use Newlyn.', { client: 'acme' });
  const card = await world.card('Newlyn', 'Promote');
  world.home.write('clients/acme/client.yaml', JSON.stringify({ name: 'Acme', channels: ['slack:C0OTHER'] }));
  world.home.write('clients/globex/client.yaml', JSON.stringify({ name: 'Globex', channels: [`slack:${ACME}`] }));
  await world.ask('hello', { user: STAFF });
  await world.run(`reject ${shortId(candidate)}`);
  world.stage('ferries', `Use Leith. ${'Check the timetable. '.repeat(120)}`, { client: 'acme' });
  await world.settle();
  assert.doesNotMatch(card.text, /Rejected/);
  const places = [...world.shown('ferries'), ...world.shown('Rejected')].map(({ channel }) => channel);
  assert.deepEqual([...new Set(places)], ['D0OPERATOR']);
});
