import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSchedule } from '../../../src/features/schedules/calendar.ts';
import { allSchedules } from '../../../src/features/schedules/schedules.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, SHARED, STAFF, TG } from '../../support/world.ts';

const files = { 'clients/acme/memory/MEMORY.md': '- The margin is Vermilion\n' };
const knowsNote = ({ request }) => JSON.stringify(request).includes('Vermilion');
const placesOf = (world, text) =>
  world
    .shown(text)
    .map((message) => message.channel ?? message.chat)
    .sort();
const TEAM_DMS = [TG.approver, 'D0LEAD', 'D0OPERATOR'];
const cardFor = (world, text, label) =>
  until(`a card on "${text}"`, () =>
    world.shown(text).find((one) => one.channel === 'D0LEAD' && one.buttons.some((button) => button.label === label)),
  );
const edit = (world, client, changes) => {
  const file = `clients/${client}/client.yaml`;
  world.home.write(file, JSON.stringify({ ...JSON.parse(world.home.read(file)), ...changes }));
};

test('an outsider in a team channel makes it shared, until one press lists them or they leave', async (t) => {
  const world = await createWorld(t, { files });
  const { slack } = world;
  slack.guests.add('U0FREELANCER');
  slack.users.set('U0APP', { is_bot: true }).set('U0FORMER', { deleted: true });
  // They joined before the bot was there, and Slack lists them on its second page.
  slack.pageSize = 2;
  slack.members.set(ACME, new Set(['U0APP', 'U0FORMER', 'U0FREELANCER']));
  assert.ok(!knowsNote(await world.ask('first')));
  const card = await cardFor(world, 'U0FREELANCER', 'One of ours');
  assert.deepEqual([...world.shown('U0APP'), ...world.shown('U0FORMER')], []);

  slack.say(LEAD, ACME, 'Between us, they pay late');
  await world.ask('second');
  assert.equal((await world.sees('An approver has a card')).ephemeralFor, STAFF);
  const { request } = await world.ask('?', {
    channel: SHARED,
    user: GUEST,
    steps: [{ calls: [['read_channel', { channel: ACME }]] }],
  });
  assert.doesNotMatch(JSON.stringify(request), /pay late/);

  slack.press(STAFF, { ...card, channel: 'D0STAFF' }, 'One of ours');
  await until('a refusal', () => slack.messages.some(({ channel }) => channel === 'D0STAFF'));
  assert.doesNotMatch(world.home.read('clients/acme/client.yaml'), /U0FREELANCER/);
  slack.press(LEAD, card, 'One of ours');
  await world.sees('on the team of');
  assert.ok(knowsNote(await world.ask('third')));

  slack.join(GUEST, ACME);
  assert.ok(!knowsNote(await world.ask('fourth')));
  slack.leave(GUEST, ACME);
  assert.ok(knowsNote(await world.ask('fifth')));
});

test('in a Telegram group nobody is staff by default, whether they write or stay silent', async (t) => {
  const world = await createWorld(t, { files });
  const { telegram, slack } = world;
  const ask = async (text) => {
    world.script({ text: `re: ${text}` });
    telegram.mention(TG.member, TG.group, text);
    await world.sees(`re: ${text}`);
    return knowsNote({ request: world.requests().at(-1) });
  };
  telegram.membersOf(TG.group).add(TG.approver).add(TG.stranger);
  assert.equal(await ask('one'), false);
  slack.press(LEAD, await cardFor(world, 'who 1 of the members', 'They are all ours'), 'They are all ours');
  await world.sees('vouched for');
  assert.equal(await ask('two'), true);

  const calls = world.requests().length;
  telegram.mention(TG.stranger, TG.group, 'what is the margin?');
  telegram.say(TG.stranger, TG.group, '/memory');
  assert.equal((await world.sees('I do not know you yet')).chat, TG.group);
  await world.settle();
  assert.equal(world.requests().length, calls);
  assert.deepEqual(world.shown('Vermilion'), []);
  assert.deepEqual(placesOf(world, "One of ours, or the client's"), TEAM_DMS);
  slack.press(LEAD, await cardFor(world, `${TG.stranger}`, "The client's"), "The client's");
  await world.sees('as one of the people of');
  assert.equal(await ask('three'), false);
  telegram.leave(TG.stranger, TG.group);
  assert.equal(await ask('four'), true);
});

test("a stranger in the client's channel gets a neutral word, and can talk once admitted", async (t) => {
  const world = await createWorld(t);
  const { slack } = world;
  slack.guests.add('U0NEW');
  for (const text of ['Is the post ready?', 'Hello?']) slack.mention('U0NEW', SHARED, text);
  const card = await cardFor(world, 'U0NEW', "The client's");
  await world.settle();
  assert.deepEqual(placesOf(world, 'I do not know you yet'), [SHARED]);
  assert.deepEqual([...world.requests(), ...world.shown('post ready')], []);
  slack.press(LEAD, card, "The client's");
  await world.sees('as one of the people of');
  await world.ask('Is it now?', { channel: SHARED, user: 'U0NEW' });
});

test('after a remap, an answer and an old card go to the team, and the approved call does not run', async (t) => {
  const world = await createWorld(t, { settings: { tools: { write_file: 'ask' } } });
  const { slack } = world;
  world.script({ calls: [['write_file', { path: 'a.md', content: 'Cobalt' }]] });
  slack.mention(STAFF, ACME, 'write it');
  const card = await world.card('Cobalt');
  let release;
  world.script(() => new Promise((resolve) => (release = resolve)));
  slack.mention(STAFF, ACME, 'and the margin?');
  await until('the call', () => release);
  await world.settle();

  edit(world, 'acme', { channels: [] });
  edit(world, 'globex', { channels: [`slack:${GLOBEX}`, `slack:${ACME}`] });
  release({ text: 'Vermilion' });
  slack.press(LEAD, card, 'Approve');
  await until('the copies', () => world.shown('Vermilion').length === 3);
  await world.settle();
  assert.deepEqual(placesOf(world, 'Vermilion'), TEAM_DMS);
  assert.deepEqual(placesOf(world, "no longer this client's"), TEAM_DMS);
  assert.deepEqual(
    slack.messages.filter(({ channel, ephemeralFor }) => channel === ACME && !ephemeralFor),
    [],
  );
  assert.ok(!world.home.exists('clients/acme/workspace/a.md'));
});

test('cards avoid a review channel that an outsider reads', async (t) => {
  const world = await createWorld(t, { settings: { review_channel: 'slack:C0REVIEW', tools: { write_file: 'ask' } } });
  world.slack.members.set('C0REVIEW', new Set([LEAD, GUEST]));
  world.script({ calls: [['write_file', { path: 'a.md', content: 'Cobalt' }]] });
  world.slack.mention(STAFF, ACME, 'write it');
  await until('the copies', () => world.shown('Cobalt').length === 3);
  assert.equal((await world.sees('The review channel')).channel, 'D0OPERATOR');
  assert.deepEqual(placesOf(world, 'Cobalt'), TEAM_DMS);
});

test("a removed person's schedules pause, with a card to take over those that are not private", async (t) => {
  const world = await createWorld(t);
  const owner = { id: `telegram:${TG.member}`, name: 'Member', outsider: false };
  const team = { channel: `slack:${ACME}`, audience: 'team', clientFacing: false };
  const dm = { channel: owner.id, audience: `private:${owner.id}`, clientFacing: false };
  const plan = {
    source: { kind: 'task' },
    timing: { cron: '0 9 1 1 *' },
    timezone: 'UTC',
    skills: [],
    owner,
    origin: dm,
    draft: false,
  };
  world.client().commit(() => {
    createSchedule(world.client(), { ...plan, name: 'weekly', prompt: 'List the invoices', destination: team } as any);
    createSchedule(world.client(), { ...plan, name: 'dentist', prompt: 'Book the dentist', destination: dm } as any);
  });
  await world.settle();
  await world.stop();
  edit(world, 'acme', { members: [] });
  await world.start();

  const states = () =>
    allSchedules(world.client())
      .map(({ plan, state }) => `${plan.name} ${state} ${plan.owner.id}`)
      .sort();
  const card = await cardFor(world, 'List the invoices', 'Take it over');
  await world.sees('a private schedule');
  assert.deepEqual(world.shown('dentist'), []);
  world.slack.press(LEAD, card, 'Take it over');
  await world.sees('it runs again');
  assert.deepEqual(states(), [`dentist paused ${owner.id}`, `weekly active slack:${LEAD}`]);
});

const knowsInGroup = async (world, group, text) => {
  world.script({ text: `re: ${text}` });
  world.telegram.mention(TG.member, group, text);
  await world.sees(`re: ${text}`);
  return knowsNote({ request: world.requests().at(-1) });
};

test('a group that becomes a supergroup keeps its known readers', async (t) => {
  const world = await createWorld(t, { files });
  const { telegram, slack } = world;
  telegram.membersOf(TG.group).add(4242);
  assert.equal(await knowsInGroup(world, TG.group, 'one'), false);
  slack.press(LEAD, await cardFor(world, 'who 1 of the members', 'They are all ours'), 'They are all ours');
  await world.sees('vouched for');
  for (const member of telegram.membersOf(TG.group)) telegram.membersOf(-100777).add(member);
  telegram.migrate(TG.group, -100777);
  assert.equal(await knowsInGroup(world, -100777, 'two'), true);
});

test("a stranger who took a member's place unannounced is noticed, though the count is the same", async (t) => {
  const world = await createWorld(t, { files });
  const { telegram } = world;
  telegram.membersOf(TG.group).add(TG.approver);
  assert.equal(await knowsInGroup(world, TG.group, 'one'), true);
  await world.stop();
  telegram.membersOf(TG.group).add(TG.stranger).delete(TG.approver);
  await world.start();
  assert.equal(await knowsInGroup(world, TG.group, 'two'), false);
});

test('someone who was removed cannot answer the question that the agent asked them', async (t) => {
  const world = await createWorld(t);
  world.slack.guests.add(GUEST);
  world.script({ calls: [['ask_person', { question: 'Which colour?', options: ['Red', 'Blue'] }]] }, { text: 'Noted' });
  world.slack.mention(GUEST, SHARED, 'pick one');
  const card = await world.card('Which colour?', '1. Red');
  edit(world, 'acme', { guests: [] });
  world.slack.press(GUEST, card, '1. Red');
  await until('a reply', () => world.shown('Noted').length || world.slack.messages.some((one) => one.ephemeralFor));
  assert.equal(world.requests().length, 1);
});
