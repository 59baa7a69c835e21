import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { answerRequest } from '../../../src/cli/owner.ts';
import { runs, usage } from '../../../src/core/store/client-schema.ts';
import { createConversation, getConversation } from '../../../src/core/store/conversations.ts';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { newId } from '../../../src/core/util/ids.ts';
import { clientCases } from '../../../src/features/learning/cases/files.ts';
import { gotNegativeFeedback } from '../../../src/features/learning/cases/record.ts';
import { recordSkillUses } from '../../../src/features/learning/outcomes/record.ts';
import { checkForRegression } from '../../../src/features/learning/outcomes/regression.ts';
import { findRegression, fisherPValue } from '../../../src/features/learning/outcomes/stats.ts';
import { feedback } from '../../../src/features/learning/outcomes/tables.ts';
import { readTasks, tasksUsing } from '../../../src/features/learning/outcomes/tasks.ts';
import { eventsOf, recordOf } from '../../../src/features/skills/ledger.ts';
import { reconcile } from '../../../src/features/skills/reconcile.ts';
import { until } from '../../support/wait.ts';
import { ACME, GLOBEX, GUEST, LEAD, OPERATOR, SHARED, STAFF, TG } from '../../support/world.ts';
import { json, scriptHelper } from '../memory/aside.ts';
import { reply } from '../memory/chat.ts';
import { planner } from '../schedules/planner.ts';
import { COLUMNS, NAME, skillWith } from './rig.ts';

const FILE = `skills/systems/${NAME}/SKILL.md`;
const LOAD = { calls: [['load_skill', { name: NAME }]] };
const read = (path) => ({ calls: [['read_file', { path }]] });

async function setUp(t, { files = {}, ...options }: any = {}) {
  const plans = await planner(t, {
    files: { [FILE]: skillWith(COLUMNS), 'clients/acme/workspace/a.csv': '1', ...files },
    ...options,
  });
  const { world } = plans;
  const tasks = (id = 'acme') => readTasks(world.client(id), tasksUsing(world.client(id), NAME, {}));
  return {
    ...plans,
    tasks,
    votes: (up, down) => until(`${up} up, ${down} down`, () => tasks()[0]?.up === up && tasks()[0].down === down),
    command: (text, channel = ACME, thread = undefined) => reply(world, text, channel, STAFF, thread),
    /** Writes the skill as an operator would, and returns its version. */
    edit(more, library = world.client().library.parent) {
      const file = path.join(library.folder, 'systems', NAME, 'SKILL.md');
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, skillWith(COLUMNS, more));
      reconcile(library);
      return recordOf(library, NAME).hash.slice(0, 8);
    },
    /** Rows of finished tasks, where running so many would be slow. */
    past(id, version, count, state = 'done') {
      const client = world.client(id);
      const scope: any = { audience: 'team', clientFacing: false };
      client.commit(() => {
        for (let i = 0; i < count; i++) {
          const conversation = createConversation(client, { channel: 'slack:C0OLD' }, scope).id;
          const at = { startedAt: world.clock.now(), endedAt: world.clock.now() };
          const row = {
            id: newId(),
            conversation,
            state,
            origin: 'message',
            requesters: [],
            used: [],
            rounds: [],
            ...at,
          };
          recordSkillUses(client, client.db.insert(runs).values(row).returning().get(), [`skill:${NAME}@${version}`]);
        }
      });
    },
    weigh: () => checkForRegression(world.bot.owner.registry, world.client(), NAME),
  };
}

test("a specialist's skill, calls, errors and cost belong to its parent's task", async (t) => {
  const files = { 'clients/acme/agents/analyst.md': `---\ndescription: Reports\nskills: ${NAME}\n---\nReport.` };
  const { world, tasks } = await setUp(t, { files });
  const delegate = { calls: [['delegate', { tasks: [{ goal: 'Report', specialist: 'analyst' }] }]] };
  await world.ask('report', { steps: [delegate, read('a.csv'), read('missing.csv'), { text: 'Done.' }] });
  const { db, library } = world.client();
  const [task, ...others] = tasks();
  assert.deepEqual([task.calls, task.failedCalls, task.done, others], [3, 1, true, []]);
  const paid = db.select().from(usage).all();
  assert.equal(new Set(paid.map(({ run }) => run)).size, 2);
  assert.ok(task.usd > 0 && Math.abs(task.usd - paid.reduce((all, { usd }) => all + usd, 0)) < 1e-9);
  reconcile(library.parent);
  const version = recordOf(library.parent, NAME).hash.slice(0, 8);
  assert.equal(tasksUsing(world.client(), NAME, { version }).length, 1);

  for (const [query, index] of [
    ['runs order by started_at desc limit 9', 'runs_time'],
    ["runs where conversation = 'a' order by started_at desc", 'runs_conversation'],
    ["runs where conversation = 'a' and state in ('working', 'parked')", 'runs_state'],
    ["runs where parent = 'a'", 'runs_parent'],
    ...['history', 'usage', 'approvals'].map((table) => [`${table} where run = 'a'`, `${table}_run`]),
  ])
    assert.match(db.$client.prepare(`explain query plan select * from ${query}`).get().detail, new RegExp(index));
});

test("a schedule's result takes thumbs, and rejected drafts and calls count", async (t) => {
  const { world, slack, add, tasks, votes, command } = await setUp(t);
  const schedule = add({ cron: '0 9 1 1 *', skills: [NAME], draft: true });
  const draft = async (text, label) => {
    world.script(read('a.csv'), { text });
    slack.say(LEAD, ACME, `!schedules run ${schedule.id.slice(0, 6)}`);
    slack.press(LEAD, await world.card(text), label);
  };
  await draft('First draft', 'Reject');
  await until('the rejection', () => tasks()[0]?.rejected);
  assert.equal(tasks()[0].calls, 1);
  await draft('Second draft', 'Approve');
  const result = await until('the result', () => slack.messages.find(({ text }) => text === 'Second draft'));
  await world.settle();
  slack.react(STAFF, result, '+1');
  await votes(1, 0);
  await command('!rate down', ACME, result.ts);
  await votes(0, 1);
  assert.equal(tasks()[0].rejected, false);

  const asked = world.ask('tidy up', { steps: [LOAD, { calls: [['delete_file', { path: 'a.csv' }]] }] });
  slack.press(LEAD, await world.card('delete_file'), 'Reject');
  await asked;
  assert.deepEqual([tasks().length, tasks()[0].rejected, tasks()[0].failedCalls], [3, true, 0]);
});

test('thumbs in Slack: one vote a person, taken back, from those who may talk, to the right client', async (t) => {
  const { world, slack, tasks, votes, command } = await setUp(t);
  const { reply, message, thread } = await world.ask('report', { steps: [LOAD] });
  await world.settle();
  const modelCalls = world.model.requests.length;
  slack.guests.add('U0OUTSIDER');
  slack.react('U0OUTSIDER', reply, '-1');
  // While they are there the channel is shared, and the team's thread is out of reach.
  await world.sees('One of ours');
  slack.leave('U0OUTSIDER', ACME);
  slack.react(LEAD, message, '-1');
  slack.react(LEAD, reply, 'tada');
  const added = slack.react(STAFF, reply, '+1');
  slack.react(STAFF, reply, '+1::skin-tone-3');
  await world.settle();
  await votes(1, 0);
  slack.react(STAFF, reply, '-1');
  await votes(0, 1);
  slack.event(added);
  await world.settle();
  await votes(0, 1);
  slack.react(STAFF, reply, '-1', false);
  await votes(1, 0);
  assert.match(await command('!rate clear', ACME, thread), /taken back/);
  await votes(0, 0);
  assert.match(await command('!rate sideways', ACME, thread), /rate up/);
  assert.match(await command('!rate up'), /no answer here/);
  assert.equal(world.model.requests.length, modelCalls);

  const shared = await world.ask('report', { channel: SHARED, user: GUEST, steps: [LOAD] });
  await world.settle();
  slack.react(GUEST, shared.reply, '-1');
  await votes(0, 1);

  await command('!client globex', OPERATOR);
  const dm = await world.ask('report', { channel: OPERATOR, steps: [LOAD] });
  await command('!client acme', OPERATOR);
  slack.react(OPERATOR, dm.reply, '+1');
  await until('the vote', () => tasks('globex')[0].up === 1);
  assert.ok(tasks().every(({ up }) => up === 0));
});

test('thumbs in Telegram, by reaction and by command', async (t) => {
  const { world, votes } = await setUp(t);
  const { telegram } = world;
  world.script(LOAD, { text: 'The report.' });
  telegram.mention(TG.member, TG.group, 'report');
  const reply = await world.sees('The report.');
  await world.settle();
  telegram.react(TG.member, reply, '👍');
  telegram.react(TG.approver, reply, '👍', '🔥');
  await votes(2, 0);
  telegram.react(TG.member, reply, '👎');
  await votes(1, 1);
  telegram.react(TG.member, reply);
  await votes(1, 0);
  telegram.say(TG.approver, TG.group, '/rate 差');
  await votes(0, 1);
});

test('a faulted answer sets no standard, and a correction counts against the task that it is about', async (t) => {
  const { world, slack, tasks, votes } = await setUp(t);
  const helper = scriptHelper(world);
  const table = '| Region | Sales |\n| --- | --- |\n| north | 1 |';
  world.script(LOAD, { text: table });
  const { ts: thread } = slack.mention(STAFF, ACME, 'the weekly report');
  const reply = await world.sees('north');
  await world.settle();
  const client = world.client();
  const checks = () => clientCases(client, NAME).cases.map((one) => one.case.checks);
  const context = { client, conversation: getConversation(client, client.db.select().from(runs).get().conversation) };
  assert.deepEqual([checks(), gotNegativeFeedback(context, table)], [[{ contains: ['Region', 'Sales'] }], false]);
  slack.react(STAFF, reply, '-1');
  await votes(0, 1);
  assert.deepEqual([checks(), gotNegativeFeedback(context, table)], [[undefined], true]);

  const corrections = [{ quote: 'it lacks Margin', contains: ['Margin'] }];
  helper.checkpoint = json({ done: 'Work.', worked: 'All.', failed: 'Nothing.', has_facts: false, corrections });
  await world.ask('it lacks Margin', { thread, steps: [LOAD] });
  await world.settle();
  world.clock.advance(31_000);
  await until('the correction', () => client.db.select().from(feedback).all().length === 2);
  assert.deepEqual(
    tasks().map(({ corrected }) => corrected),
    [false, true],
  );
});

test('stats compare versions and like tasks, and keep clients and DMs apart', async (t) => {
  const { world, command, edit } = await setUp(t, { acme: { members: [`slack:${STAFF}`] } });
  assert.match(await command('!skills stats'), /No use is on record/);
  await world.ask('weekly sales report for week 1', { steps: Array.from('abcd', (name) => read(`${name}.csv`)) });
  await world.ask('book a table for lunch');
  const first = edit('');
  await world.ask('the weekly sales report, week 2 please', { steps: [LOAD, read('a.csv')] });
  const second = edit('Be brief.');
  await world.ask('something else altogether', { steps: [LOAD] });
  await world.ask('weekly sales report', { channel: GLOBEX, steps: [LOAD] });
  await world.ask('a private matter', { channel: STAFF, steps: [LOAD] });

  const modelCalls = world.model.requests.length;
  const text = await command(`!skills stats ${NAME}`);
  assert.match(text, new RegExp(`${second} \\(live\\): 1 task · 1 tool call and \\$0\\.\\d+ each.*\\(thin\\)`));
  assert.match(text, new RegExp(`${first}: 1 task · 2 tool calls`));
  assert.match(text, /Before the skill: 1 task · 4 tool calls.*3 failed calls.*\n.*With it: 1 task · 2 tool calls/);
  assert.match(await command('!skills stats'), /: 2 tasks/);
  assert.match(await command('!skills stats', STAFF), /: 3 tasks/);
  assert.match(await command('!skills stats', LEAD), /: 2 tasks/);
  assert.match(await command('!skills stats', GLOBEX), /: 1 task /);
  assert.match(await command('!skills stats nothing'), /No skill is named/);
  const cli = async (client) => answerRequest(world.bot.owner, 'skills', { client, args: 'stats', cwd: '/' });
  assert.match(await cli('acme'), /: 2 tasks/);
  await assert.rejects(cli(undefined), /--client/);
  assert.equal(world.model.requests.length, modelCalls);
});

test('a worse shared version brings one card of counts, which only an operator can roll back', async (t) => {
  const { world, slack, edit, past, weigh } = await setUp(t);
  const good = edit('');
  for (const id of ['acme', 'globex']) past(id, good, 10);
  const bad = edit('Guess.');
  past('globex', bad, 9, 'failed');
  await weigh();
  await world.ask('a secret report', { steps: [LOAD] });
  await world.settle();
  assert.deepEqual(world.shown('does worse'), [], 'nine tasks are too few');
  world.clock.advance(10 * MINUTE);
  const card = await world.card('does worse', 'Roll back');
  assert.match(card.text, new RegExp(`${bad} \\(live\\): 10 tasks.*9 went badly.*\n.*${good}: 20 tasks`));
  assert.doesNotMatch(card.text, /acme|globex|secret/i);
  await weigh();
  await world.settle();
  assert.equal(world.shown('does worse').length, 1);

  const { parent } = world.client().library;
  const copy = { ...card };
  slack.press(LEAD, copy, 'Roll back');
  await world.sees('operator');
  assert.ok(recordOf(parent, NAME).hash.startsWith(bad));
  slack.press(OPERATOR, copy, 'Roll back');
  await world.sees('Rolled back');
  slack.press(OPERATOR, copy, 'Roll back');
  await world.settle();
  assert.equal(fs.readFileSync(path.join(world.home.dir, FILE), 'utf8'), skillWith(COLUMNS));
  assert.equal(eventsOf(parent, NAME).filter(({ action }) => action === 'rolled-back').length, 1);
});

test("a client's own version: rolled back to the shared one, kept, or changed since its card", async (t) => {
  const { world, slack, edit, past, weigh } = await setUp(t, { settings: { review_channel: 'slack:C0OPS' } });
  const { library } = world.client();
  past('acme', edit(''), 12);
  async function press(more, label, outcome, meanwhile = () => {}) {
    past('acme', edit(more, library), 12, 'failed');
    await weigh();
    const card = await world.card('does worse', label);
    meanwhile();
    slack.press(LEAD, card, label);
    await until(outcome, () => card.text.includes(outcome));
    await weigh();
    await world.settle();
    assert.deepEqual(world.shown('does worse'), []);
    return recordOf(library, NAME).hash?.slice(0, 8);
  }
  assert.equal(await press('One.', 'Roll back', 'Rolled back'), undefined);
  assert.equal(await press('Two.', 'Keep it', 'Kept'), edit('Two.', library));
  past('acme', edit('Three.', library), 12);
  const live = await press('Four.', 'Roll back', 'has changed since', () => edit('Five.', library));
  assert.equal(live, edit('Five.', library));
});

test('chance alone seldom brings a card, though it is asked after every task', (t) => {
  // The tea-tasting table, whose exact answer is 17/70.
  assert.ok(Math.abs(fisherPValue({ bad: 1, tasks: 4 }, { bad: 3, tasks: 4 }) - 17 / 70) < 1e-12);
  let seed = 7;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const some = (count, badly, calls): any[] =>
    Array.from({ length: count }, () => {
      const down = Number(random() < badly);
      return { done: true, up: 0, down, usd: 0, calls: calls + Math.floor(random() * 6) };
    });
  const alarms = (badly, calls) =>
    Array.from({ length: 200 }).filter(() => {
      const [before, now] = [some(50, 0.1, 3), some(50, badly, calls)];
      return now.some((_, index) => findRegression(before, now.slice(0, index + 1)));
    }).length;
  const [alike, worse, slower] = [alarms(0.1, 3), alarms(0.5, 3), alarms(0.1, 10)];
  t.diagnostic(`of 200: ${alike} alike, ${worse} worse, ${slower} slower`);
  assert.ok(alike <= 6 && worse >= 180 && slower >= 140);
});
