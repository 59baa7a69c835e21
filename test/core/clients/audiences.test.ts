import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, SHARED, STAFF } from '../../support/world.ts';

const files = {
  'SOUL.md': 'Be kind.\nWe also serve Globex.',
  'user.md': 'fact:owner',
  'clients/acme/AGENTS.md': 'fact:rules',
};
const factsIn = ({ request }) => [...new Set(JSON.stringify(request).match(/(?<=fact:)\w+/g))].sort().join(' ');

test('each audience sees its own facts and the wider ones, and each confirmation says who can', async (t) => {
  const world = await createWorld(t, { files, acme: { channels: [`slack:${ACME}`, 'slack:C0CONNECT'] } });
  const { slack } = world;
  slack.connectChannels.add('C0CONNECT');
  slack.command(LEAD, ACME, '/remember', 'fact:team');
  await world.sees("the client's own people cannot");
  slack.command(STAFF, SHARED, '/remember', 'fact:shared');
  assert.equal((await world.sees("Acme's own people can see it")).ephemeralFor, STAFF);
  slack.dm(GUEST, '!remember fact:guest');
  await world.sees('only in your DMs');
  await world.ask('my birthday', { channel: LEAD, steps: [{ calls: [['remember', { text: 'fact:lead' }]] }] });

  assert.equal(factsIn(await world.ask('?')), 'owner rules shared team');
  assert.equal(factsIn(await world.ask('?', { channel: LEAD })), 'lead owner rules shared team');
  assert.equal(factsIn(await world.ask('?', { channel: GLOBEX })), 'owner');
  for (const [channel, user, facts] of [
    [SHARED, GUEST, 'shared'],
    ['C0CONNECT', STAFF, 'shared'],
    [GUEST, GUEST, 'guest shared'],
  ]) {
    const context = await world.ask('?', { channel, user });
    assert.equal(factsIn(context), facts);
    assert.doesNotMatch(JSON.stringify(context.request), /Globex/);
  }
});

test("the client's own people see no cost, skill or error, and a channel made shared leaves the team's talk behind", async (t) => {
  const world = await createWorld(t, { files });
  const { slack } = world;
  slack.say(GUEST, SHARED, '!skills');
  assert.equal((await world.sees('for the team')).ephemeralFor, GUEST);
  slack.dm(GUEST, '!help');
  assert.doesNotMatch((await world.sees('!remember')).text, /usage|skills|approv/);
  slack.say(STAFF, SHARED, '!usage');
  assert.equal((await world.sees('$')).ephemeralFor, STAFF);
  world.script({ status: 401 });
  slack.mention(GUEST, SHARED, 'hello');
  await world.sees('checking with the team');
  await world.settle();
  const open = slack.messages.filter(({ channel, ephemeralFor }) => channel === SHARED && !ephemeralFor);
  assert.equal(open.length, 1);
  assert.ok(slack.messages.some(({ channel }) => channel === 'D0OPERATOR'));

  const { thread } = await world.ask('look', { steps: [{ calls: [['remember', { text: 'fact:margin' }]] }] });
  world.home.write('clients/acme/client.yaml', `shared_channels: [slack:${ACME}]`);
  assert.equal(factsIn(await world.ask('and now?', { thread })), '');
});
