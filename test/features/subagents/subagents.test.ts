import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { backgroundCommands } from '../../../src/features/shell/tables.ts';
import { gate } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, SHARED, STAFF, textIn } from '../../support/world.ts';
import { command } from '../memory/chat.ts';

const isChild = (body) => JSON.stringify(body.system).includes('You are a subagent');
const goalOf = (body) => /goal-\w+/.exec(textIn(body))?.[0];
const toolsOf = (body) => (body.tools ?? []).map(({ name }) => name);

/** The parent delegates `tasks` and then says "all done". `child` gives each subagent's step. */
function script(world, tasks, child) {
  world.model.respond = (body) => {
    if (isChild(body)) return child(goalOf(body), body);
    return resultsIn(body).length ? { text: 'all done' } : { calls: [['delegate', { tasks }]] };
  };
  return {
    children: () => world.model.requests.map(({ body }) => body).filter(isChild),
    report: () => resultsIn(world.requests().findLast((body) => !isChild(body)))[0],
  };
}

test("three work at a time, each in its own context, and one's failure leaves the others' results", async (t) => {
  const world = await createWorld(t);
  const hold = gate();
  const tasks = ['a', 'b', 'c', 'd'].map((name) => ({
    goal: `goal-${name}`,
    ...(name === 'a' && { tools: ['send_message'] }),
  }));
  const { children, report } = script(world, tasks, async (goal) => {
    await hold.passed;
    return goal === 'goal-b' ? { status: 400 } : { text: `result of ${goal}` };
  });
  const asked = world.slack.mention(STAFF, ACME, 'a private aside');
  await world.sees('0 of 4');
  await world.settle();
  assert.equal(children().length, 3);
  hold.open();
  await world.sees('all done');
  await world.settle();

  assert.match(
    report().text,
    /^<outside>[\s\S]*result of goal-a[\s\S]*Failed: [\s\S]*result of goal-c[\s\S]*result of goal-d/,
  );
  assert.deepEqual(toolsOf(children().find((body) => goalOf(body) === 'goal-a')), ['send_message']);
  const unlisted = toolsOf(children().find((body) => goalOf(body) === 'goal-c'));
  assert.ok(unlisted.includes('read_file') && !unlisted.includes('delegate') && !unlisted.includes('ask_person'));
  for (const body of children()) assert.doesNotMatch(JSON.stringify(body), /private aside/);
  assert.deepEqual(
    world.slack.messages.map(({ text, thread }) => [text, thread]),
    [['all done', asked.ts]],
  );
});

test("a subagent's card is in its parent's thread, and outlives a kill", async (t) => {
  const world = await createWorld(t, { start: false, files: { 'clients/acme/workspace/old.md': 'x' } });
  const { report } = script(world, [{ goal: 'goal-tidy' }], (_, body) =>
    resultsIn(body).length ? { text: 'tidied' } : { calls: [['delete_file', { path: 'old.md' }]] },
  );
  await world.spawn();
  const asked = world.slack.mention(STAFF, ACME, 'tidy up');
  const card = await world.card('old.md');
  assert.equal(card.thread, asked.ts);
  await world.settle();
  await world.stop();
  await world.start();
  world.slack.redeliver(asked);
  world.slack.press(LEAD, card, 'Approve');
  await world.sees('all done');
  assert.match(report().text, /tidied/);
  assert.equal(world.home.exists('clients/acme/workspace/old.md'), false);
  assert.ok(world.slack.messages.every(({ thread }) => thread === asked.ts));
});

test('Stop reaches the subagents and their cards, and starts no more', async (t) => {
  const world = await createWorld(t, { files: { 'clients/acme/workspace/old.md': 'x' } });
  const tasks = ['card', 'b', 'c', 'never'].map((name) => ({ goal: `goal-${name}` }));
  const { children } = script(world, tasks, (goal) =>
    goal === 'goal-card' ? { calls: [['delete_file', { path: 'old.md' }]] } : new Promise(() => {}),
  );
  const asked = world.slack.mention(STAFF, ACME, 'go');
  await world.card('old.md');
  await until('three children', () => children().length === 3);
  world.slack.press(STAFF, await world.card('0 of 4', 'Stop'), 'Stop');
  await world.sees('Cancelled');
  world.slack.mention(STAFF, ACME, 'hello', asked.ts);
  await world.sees('all done');
  await world.settle();
  assert.equal(children().length, 3);
});

test('the parent answers while its subagents work, and hears their results later', async (t) => {
  const world = await createWorld(t);
  const hold = gate();
  world.script({ calls: [['delegate', { tasks: [{ goal: 'goal-slow' }] }]] }, () =>
    hold.passed.then(() => ({ text: 'slow result' })),
  );
  const asked = world.slack.mention(STAFF, ACME, 'go');
  await until('the child', () => world.requests().some(isChild));
  const { request } = await world.ask('how is it going?', { thread: asked.ts });
  assert.match(resultsIn(request)[0].text, /Still at work/);
  world.script({ text: 'here it is' });
  hold.open();
  await world.sees('here it is');
  assert.match(textIn(world.requests().at(-1)), /Outcome of your earlier call delegate.*slow result/);
  await until('the progress line to go', () => world.shown('Subtasks').length === 0);
});

test('a specialist brings its prompt, tools, skills and model, and no subagent gets more than its parent', async (t) => {
  const files = {
    'agents/editor.md':
      '---\ndescription: Tightens prose\ntools: read_file, recall\nskills: [trim]\nmodel: claude-opus-5-6\n---\nCut every adverb.',
    'agents/broken.md': 'no header',
    'skills/systems/trim/SKILL.md': '---\nname: trim\ndescription: Use when trimming.\n---\nHalve it.',
  };
  const world = await createWorld(t, { files, settings: { tools: { recall: 'forbid' } } });
  world.respondAside = { text: 'edited' };
  const delegate = (task) => ({ calls: [['delegate', { tasks: [{ goal: 'goal-x', ...task }] }]] });
  const steps = [
    delegate({ tools: ['recall'] }),
    delegate({ tools: ['delegate'] }),
    delegate({ specialist: 'Editor' }),
  ];
  const { request } = await world.ask('edit it', { steps });
  assert.match(JSON.stringify(request.system), /editor: Tightens prose/);
  assert.deepEqual(
    resultsIn(request).map(({ failed }) => failed),
    [true, true, false],
  );
  const child = world.model.requests.map(({ body }) => body).find(isChild);
  assert.equal(child.model, 'claude-opus-5-6');
  assert.deepEqual(toolsOf(child), ['read_file']);
  assert.match(JSON.stringify(child.system), /Cut every adverb.*Halve it/);
  assert.doesNotMatch(JSON.stringify((await world.ask('hi', { channel: SHARED })).request), /Tightens/);
  world.slack.command(STAFF, ACME, '/steward', 'tools');
  assert.match(
    (await world.sees('Tools: Acme')).text,
    /Forbidden:\*\* `recall`[\s\S]*agents\/broken.md: It needs a header/,
  );
});

test("subagents stop at their parent's cap, with one notice", async (t) => {
  const world = await createWorld(t, { acme: { budget: { daily_usd: 0.1 } } });
  let written = 0;
  const forever = () => ({ calls: [['write_file', { path: `${written++}.md`, content: 'x' }]], outputTokens: 4000 });
  const { children } = script(world, [{ goal: 'goal-a' }, { goal: 'goal-b' }], forever);
  world.slack.mention(STAFF, ACME, 'go');
  await world.sees('spending cap');
  await world.settle();
  assert.ok(children().length <= 3, `${children().length} calls of four cents under a cap of ten`);
  assert.equal(world.shown('is spent').length, 1);
});

test('subagents share the step limit, and the last step goes to summing up', async (t) => {
  const world = await createWorld(t, { acme: { limits: { steps: 7 } } });
  const tasks = Array.from({ length: 20 }, (_, n) => ({ goal: `goal-${n}` }));
  const { report } = script(world, tasks, (goal, body) =>
    textIn(body).includes('your last step') ? { text: `half of ${goal}` } : { calls: [['recall', { query: goal }]] },
  );
  world.slack.mention(STAFF, ACME, 'go');
  await world.sees('all done');
  await world.sees('used up its 7 steps');
  assert.equal(world.requests().length, 7);
  assert.match(report().text, /may be incomplete.\n\nhalf of goal-.*Task 20.*Not started/s);

  world.model.respond = () => ({ calls: [['delegate', { tasks }]] });
  world.slack.mention(STAFF, ACME, 'again, and never stop');
  await world.sees('stopped after 7 steps');
  await world.settle();
  assert.equal(world.requests().length, 14);
});

test('background commands share the step limit, and the person is told once', async (t) => {
  const world = await createWorld(t, { settings: { tools: { run_command: 'auto' } }, acme: { limits: { steps: 2 } } });
  const wait = (name) => [
    'run_command',
    { command: `until [ -e ${name} ]; do sleep 0.05; done; echo saw-${name}`, background: true },
  ];
  world.script({ calls: [wait('a'), wait('b')] }, { text: 'They are running.' });
  const { ts } = world.slack.mention(STAFF, ACME, 'go');
  await world.sees('used up its 2 steps');
  for (const name of ['a', 'b']) world.home.write(`clients/acme/workspace/${name}`, '');
  await until('both to end', () => world.client().db.select().from(backgroundCommands).all().length === 0);
  await world.settle();
  assert.deepEqual([world.requests().length, world.shown('2 steps').length], [2, 1]);
  const { request } = await world.ask('go on', { thread: ts });
  assert.equal(textIn(request).match(/\\nsaw-\w/g)?.length, 2);
});

test('/forget reaches a result that waits for the other tasks, though nothing else holds it', async (t) => {
  const world = await createWorld(t);
  const hold = gate();
  const { report } = script(world, [{ goal: 'goal-quick' }, { goal: 'goal-slow' }], async (goal) => {
    if (goal === 'goal-slow') await hold.passed;
    return { text: goal === 'goal-quick' ? 'They are moving to Zanzibar.\nSales are up.' : 'slow result' };
  });
  world.slack.mention(STAFF, ACME, 'go');
  await world.sees('1 of 2');
  const card = await command(world, '!forget zanzibar');
  world.slack.press(STAFF, card, card.buttons[0].label);
  await world.settle();
  hold.open();
  await world.sees('all done');
  assert.match(report().text, /\[erased\]\nSales are up[\s\S]*slow result/);
});

test('when its channel is opened to the client, no task is left waiting', async (t) => {
  const world = await createWorld(t, { settings: { limits: { subagents: 1 } } });
  const hold = gate();
  const { children } = script(world, [{ goal: 'goal-a' }, { goal: 'goal-b' }], () =>
    hold.passed.then(() => ({ text: 'for the team' })),
  );
  world.slack.mention(STAFF, ACME, 'go');
  await until('the child', () => children().length === 1);
  const opened = { name: 'Acme', shared_channels: [`slack:${ACME}`] };
  fs.writeFileSync(world.home.path('clients/acme/client.yaml'), JSON.stringify(opened));
  world.bot.owner.registry.reload();
  hold.open();
  const count = (rows) => world.client().db.$client.prepare(`select count(*) from ${rows}`).pluck().get();
  await until('the work to end', () => count('tasks') + count('runs where ended_at is null') === 0);
  assert.equal(children().length, 1);
  assert.deepEqual(world.shown('all done'), []);
});
