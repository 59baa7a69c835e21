import assert from 'node:assert/strict';
import { test } from 'node:test';
import { allGrants } from '../../../src/core/decisions/grants.ts';
import { runs, usage } from '../../../src/core/store/client-schema.ts';
import { HOUR } from '../../../src/core/util/clock.ts';
import { changeSchedule } from '../../../src/features/schedules/calendar.ts';
import { deleteSchedule } from '../../../src/features/schedules/schedules.ts';
import { labels, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, resultsIn, SHARED, STAFF, textIn } from '../../support/world.ts';
import { planner } from './planner.ts';

const HOURLY = { every_minutes: 60 };
const BY = `slack:${LEAD}` as const;

/** Lets an hour pass, and waits until that run has ended. */
async function hour({ world, states }, schedule, ...steps) {
  const before = states(schedule).length;
  world.script(...steps);
  world.clock.advance(HOUR);
  await until('the run to end', () => /^(?!queued|running)/.test(states(schedule)[before] ?? 'queued'));
  return world.requests().at(-1);
}

test('a run starts afresh with its note, may stay silent, names what it could not read and schedules nothing', async (t) => {
  const rig = await planner(t);
  const { world, slack, add, row, states, all, command } = rig;
  const schedule = add(HOURLY);
  await hour(rig, schedule, { text: 'All as before.\nNOTHING_TO_REPORT\n<next-run>Okapi owes 40.</next-run>' });
  const second = await hour(
    rig,
    schedule,
    { calls: [['read_file', { path: 'gone.md' }]] },
    { text: 'Shop: down!\nBlog:\nNOTHING_TO_REPORT' },
  );
  assert.deepEqual(states(schedule), ['silent', 'delivered']);
  assert.match(textIn(second), /Okapi owes 40/);
  assert.doesNotMatch(textIn(second), /All as before/);
  assert.match((await world.sees('Shop: down!')).text, /Could not read: read.*gone\.md/);
  assert.equal(slack.messages.length, 1);

  const create = { calls: [['create_schedule', { name: 'more', prompt: 'More.', cron: '* * * * *' }]] };
  await hour(rig, schedule, create, { calls: [['delegate', { tasks: [{ goal: 'Schedule more.' }] }]] }, create);
  for (const request of world.requests().slice(-2)) assert.match(resultsIn(request)[0].text, /forbidden/);
  assert.equal(all().length, 1);

  // By now only the note holds the one name, and only a prompt the other.
  const chaser = add({ ...HOURLY, name: 'chaser', prompt: 'Be brief.\nChase Quagga.' });
  await world.settle();
  for (const name of ['Okapi', 'Quagga']) {
    slack.press(LEAD, await command(`forget ${name}`), 'Erase');
    await until('the erasure', () => !JSON.stringify(all()).includes(name));
    await world.settle();
  }
  assert.deepEqual([row(schedule).state, row(chaser).state], ['active', 'paused']);
});

test('a grant serves later runs, and ends with its task, as does the run in hand', async (t) => {
  const [pay, post] = [recording('pay', { policy: 'ask' }), recording('post', { policy: 'ask' })];
  const rig = await planner(t, { tools: [pay, post] });
  const { world, slack, add, row, reaches, command } = rig;
  const schedule = add(HOURLY);
  const client = world.client();
  world.script({ calls: [['pay', { text: 'May' }]] });
  world.clock.advance(HOUR);
  slack.press(LEAD, await world.card('pay'), 'Allow for this schedule');
  await reaches(schedule, 'delivered');
  await hour(rig, schedule, { calls: [['pay', { text: 'June' }]] });
  assert.deepEqual(pay.ran, [{ text: 'May' }, { text: 'June' }]);
  assert.match((await command('approvals')).text, new RegExp(`pay.*schedule.*${schedule.id.slice(0, 6)}.*report`));

  for (const end of [
    () => changeSchedule(client, row(schedule), { ...schedule.plan, prompt: 'Something else.' }, BY),
    () => deleteSchedule(client, schedule, BY),
  ]) {
    world.script({ calls: [['post', {}]] });
    world.clock.advance(HOUR);
    const card = await world.card('post');
    client.commit(end);
    await until('its card to close', () => labels(card).length === 0);
    assert.deepEqual([allGrants(client), post.ran], [[], []]);
  }
  await reaches(schedule);
});

test("the client's people get results only, and a draft once the team approves it", async (t) => {
  const rig = await planner(t, { files: { 'clients/acme/AGENTS.md': 'Our margin is 60%.' } });
  const { world, slack, add, row, command } = rig;
  const shared = () => slack.messages.filter(({ channel }) => channel === SHARED).map(({ text }) => text);
  const direct = add({ ...HOURLY, channel: `slack:${SHARED}` });
  const request = await hour(rig, direct, { calls: [['read_file', { path: 'gone.md' }]] }, { text: 'All is well.' });
  assert.doesNotMatch(JSON.stringify(request), /margin/);
  assert.equal((await world.sees('could not read')).channel, ACME);
  for (let failures = 0; failures < 3; failures++) await hour(rig, direct, { status: 401 });
  assert.equal((await world.sees('3 times in a row')).channel, 'D0LEAD');
  assert.equal(row(direct).state, 'paused');

  const drafted = add({ ...HOURLY, name: 'news', channel: `slack:${SHARED}`, draft: true });
  await hour(rig, drafted, { text: 'We shipped.' });
  const card = await world.card('We shipped.');
  assert.deepEqual([card.channel, shared()], [ACME, ['All is well.']]);
  slack.press(LEAD, card, 'Approve');
  await until('the draft to go out', () => shared().length === 2);
  await world.settle();
  assert.deepEqual([shared(), world.shown('is paused').length], [['All is well.', 'We shipped.'], 1]);
  await command('schedules delete news');

  const opened = add({ ...HOURLY, name: 'margins' }, ACME, STAFF);
  slack.connectChannels.add(ACME);
  const [asked, posted] = [world.requests().length, slack.messages.length];
  await hour(rig, opened);
  await world.sees('has other readers now');
  await world.settle();
  assert.equal(world.requests().length, asked);
  assert.deepEqual(
    slack.messages
      .slice(posted)
      .map(({ channel }) => channel)
      .sort(),
    ['D0LEAD', 'D0OPERATOR'],
  );
});

test("the dry run of a DM's schedule shows its result in that DM only", async (t) => {
  const { world, slack } = await planner(t, { acme: { members: [`slack:${STAFF}`], approvers: [] } });
  world.script(
    { calls: [['create_schedule', { name: 'mine', prompt: 'Remind me.', cron: '0 8 * * *' }]] },
    { text: 'See the dentist.' },
  );
  slack.dm(STAFF, 'remind me daily');
  slack.press(OPERATOR, await world.card('mine'), 'Dry run');
  assert.equal((await world.sees('not shown here')).channel, 'D0OPERATOR');
  await world.sees('dentist');
  assert.deepEqual(
    world.shown('dentist').map(({ channel }) => channel),
    ['D0STAFF'],
  );
});

test('a cap stops a chat, a schedule and their subagents with one notice, and other clients go on', async (t) => {
  const { world, slack, add, row, reaches } = await planner(t, {
    acme: { budget: { monthly_usd: 0.1 }, approvers: [] },
  });
  const schedule = add({ every_minutes: 1 });
  const ordinary = world.model.respond;
  let round = 0;
  world.model.respond = (body) => ({
    outputTokens: 1000,
    calls: [
      body.messages.length === 1 && !textIn(body).includes('Dig')
        ? ['delegate', { tasks: [{ goal: 'Dig.' }] }]
        : ['recall', { query: `round ${round++}` }],
    ],
  });
  slack.mention(STAFF, ACME, 'go on for ever');
  world.clock.advance(60_000);
  await reaches(schedule, 'stopped');
  await world.settle();
  const paid = world.model.requests.length;
  assert.ok(round > 0 && paid < 15, `${paid} calls`);
  // Only the call of the other line of work, in flight as the cap was reached, may come after it.
  const costs = world
    .client()
    .db.select()
    .from(usage)
    .all()
    .map(({ usd }) => usd);
  const before = (index) => costs.slice(0, index).reduce((sum, usd) => sum + usd, 0);
  assert.equal(costs.length, paid);
  assert.ok(before(paid) >= 0.1 && before(paid - 2) < 0.1, `${costs}`);
  const origins = world
    .client()
    .db.select()
    .from(runs)
    .all()
    .map(({ origin }) => origin);
  assert.deepEqual(origins.sort(), ['message', 'schedule', 'subagent', 'subagent']);
  world.clock.advance(60_000);
  await reaches(schedule, 'stopped', 'stopped');
  await world.settle();
  assert.deepEqual([world.model.requests.length, row(schedule).state], [paid, 'active']);
  // The notice goes to the thread or the channel, by which run met the cap first.
  const notice = await world.sees('budget of $0.10 is spent');
  const warnings = world.shown('has used');
  assert.ok(warnings.length <= 1);
  const others = slack.messages.filter(
    (one) => one !== notice && !warnings.includes(one) && (!one.thread || one.text.includes('is spent')),
  );
  assert.deepEqual(others, []);
  world.model.respond = ordinary;
  await world.ask('hello', { channel: GLOBEX });
});
