import assert from 'node:assert/strict';
import { test } from 'node:test';
import { usage } from '../../../src/core/store/client-schema.ts';
import { recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GUEST, LEAD, SHARED, STAFF } from '../../support/world.ts';
import { planner } from '../schedules/planner.ts';

const files = {
  'clients/acme/memory/MEMORY.md': '- Our margin is *41%*\n',
  'clients/acme/memory/shared/MEMORY.md': '- The launch is in May\n',
  'clients/acme/workspace/old.md': 'old',
  'clients/acme/workspace/shared/brief.md': 'brief',
  'skills/systems/upsell/SKILL.md': '---\nname: upsell\ndescription: Use when selling.\n---\nSell more.\n',
};

async function why(world, user, channel, thread) {
  await world.settle();
  const [shown, asked] = [world.slack.messages.length, world.model.requests.length];
  world.slack.say(user, channel, '!why', thread);
  const reply = await until('the explanation', () =>
    world.slack.messages.slice(shown).find((one) => one.channel === channel),
  );
  assert.equal(world.model.requests.length, asked, 'it called a model');
  return reply;
}

test('the team is told the tools, memory, skills, decisions and cost of the last answer', async (t) => {
  const world = await createWorld(t, { files });
  assert.match((await why(world, STAFF, ACME, undefined)).text, /no answer here yet/);
  const steps = [
    { calls: [['load_skill', { name: 'upsell' }]] },
    { calls: [['delegate', { tasks: [{ goal: 'read it' }] }]] },
    { calls: [['read_file', { path: 'missing.md' }]] },
    { text: 'Not there' },
    { calls: [['delete_file', { path: 'old.md' }]] },
  ];
  const answered = world.ask('tidy up', { steps });
  world.slack.press(LEAD, await world.card('old.md'), 'Approve');
  const { thread } = await answered;
  const paid = world.client().db.select().from(usage).all();
  const { text } = await why(world, STAFF, ACME, thread);
  for (const part of [
    /asked: “tidy up”/,
    /read\\?_file.*failed, by a subagent/,
    /delete\\?_file.*old\.md.*done/,
    /2 facts in the prompt/,
    /margin is \\\*41%\\\*/,
    /upsell `\w+`/,
    /delete\\?_file: approved by .*LEAD/,
  ])
    assert.match(text, part);
  const total = paid.reduce((sum, { usd }) => sum + usd, 0);
  assert.ok(Math.abs(Number(/\$([\d.]+) for 6 calls/.exec(text)[1]) - total) < 0.005 && total > 0, text);

  await world.ask('thanks', { thread });
  const next = (await why(world, STAFF, ACME, thread)).text;
  assert.match(next, /thanks.*No tool was used.*upsell: loaded in another turn.*1 call to/s);
  world.script({ status: 401 });
  world.slack.mention(STAFF, ACME, 'again', thread);
  await until('the failure', () => world.log.includes('a model call failed'));
  assert.match((await why(world, STAFF, ACME, thread)).text, /again.*The work failed/s);
});

test("the client's own people get no cost and nothing of the team's", async (t) => {
  const world = await createWorld(t, { files, tools: [recording('publish', { policy: 'ask' })] });
  const steps = [{ calls: [['load_skill', { name: 'upsell' }]] }, { calls: [['publish', { to: 'blog' }]] }];
  const answered = world.ask('post it', { channel: SHARED, user: GUEST, steps });
  const card = await until('the card', () => world.shown('blog').find(({ channel }) => channel === 'D0LEAD'));
  world.slack.press(LEAD, card, 'Approve');
  const { thread } = await answered;
  const theirs = await why(world, GUEST, SHARED, thread);
  assert.match(theirs.text, /notes from earlier conversations.*I used: `publish`\./);
  assert.doesNotMatch(theirs.text, /\$|token|claude|upsell|skill|LEAD|approv|margin|blog/i);
  const ours = await why(world, STAFF, SHARED, thread);
  assert.match(ours.text, /Cost.*\$/);
  assert.equal(ours.ephemeralFor, STAFF);
  // A guest who has been let into a team channel is still a guest.
  const inTeam = await world.ask('hello');
  assert.doesNotMatch((await why(world, GUEST, ACME, inTeam.thread)).text, /\$|margin/);
});

test("a schedule's result is explained in its thread, in Chinese too", async (t) => {
  const { world, add } = await planner(t, { settings: { language: 'zh' } });
  world.script({ text: 'The report' });
  add({ at: new Date(world.clock.now() + 5000).toISOString() });
  world.clock.advance(5000);
  const { ts } = await world.sees('The report');
  assert.match((await why(world, STAFF, ACME, ts)).text, /由定时任务发起.*费用/s);
});
