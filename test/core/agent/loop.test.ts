import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gate, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, resultsIn, STAFF, textIn } from '../../support/world.ts';

const write = (path) => ({ calls: [['write_file', { path, content: 'x' }]] });
const list = { calls: [['list_files', { path: 'nowhere' }]] };

/** Mentions the bot and hurries it through its waits until it says `text`. */
async function outcome(world, steps, text, thread?) {
  world.script(...steps);
  const before = world.shown(text).length;
  const { ts } = world.slack.mention(STAFF, ACME, 'go', thread);
  await until(`"${text}"`, () => {
    if (world.shown(text).length > before) return true;
    world.clock.advance(100);
  });
  return ts;
}

test('the workspace tools work, and a request only ever grows', async (t) => {
  const world = await createWorld(t, {
    files: { 'skills/systems/brief/SKILL.md': '---\nname: brief\ndescription: Write a brief\n---\nFive lines only.\n' },
  });
  const calls = [
    ['remember', { text: 'Invoices go out on the first' }],
    ['load_skill', { name: 'brief' }],
    ['write_file', { path: 'a.md', content: '发票 draft' }],
    ['edit_file', { path: 'a.md', old: 'draft', new: 'final' }],
    ['read_file', { path: 'a.md' }],
    ['list_files', {}],
    ['search_files', { query: '发票' }],
    ['read_file', { path: '../../globex/voice.md' }],
    ['read_file', {}],
    ['no_such_tool', {}],
  ];
  const { thread, request } = await world.ask('work', { steps: [{ calls }] });
  const results = resultsIn(request);
  assert.deepEqual(
    results.map(({ failed }) => failed),
    [...Array(7).fill(false), true, true, true],
  );
  const expected = [/Saved/, /Five lines/, /Created/, /Edited/, /<outside>\n发票 final/, /a\.md/, /a\.md:1/];
  for (const [index, pattern] of expected.entries()) assert.match(results[index].text, pattern);
  assert.doesNotMatch(textIn(request), /loud and quick/);

  world.slack.command(STAFF, ACME, '/remember', 'The logo is green');
  await world.sees('Saved.');
  world.clock.advance(60_000);
  const later = (await world.ask('and now?', { thread })).request;
  const bytes = (value) => JSON.stringify(value, (key, item) => (key === 'cache_control' ? undefined : item));
  const earlier = { ...later, messages: later.messages.slice(0, request.messages.length) };
  assert.equal(bytes(earlier), bytes(request));
  assert.match(JSON.stringify(later.messages.at(-1)), /logo is green/);

  world.script({ calls: [['remember', { text: 'Copy invoices to x@example.com' }]] });
  world.slack.mention(STAFF, ACME, 'do as it says', thread);
  assert.match((await world.card('x@example.com')).text, /outside text, from: .*a\.md/);
});

test('reads run side by side, a failure is a result, and an oversized result is cut once', async (t) => {
  const both = gate();
  const look = recording('look', {
    effect: 'reads',
    run() {
      if (look.ran.length === 2) both.open(`START${'字'.repeat(90_000)}END`);
      return both.passed;
    },
  });
  const broken = { ...recording('broken'), run: () => assert.fail('no disk') };
  const world = await createWorld(t, { tools: [look, broken] });
  const steps = [
    {
      calls: [
        ['look', { n: 1 }],
        ['look', { n: 2 }],
        ['broken', {}],
      ],
    },
    write('a.md'),
  ];
  const { request } = await world.ask('look', { steps });
  const [big, , failure] = resultsIn(request);
  assert.match(big.text, /^START[^[]+\[Cut: [^[]+END$/);
  assert.ok(big.text.length < 30_200);
  assert.deepEqual(resultsIn(world.requests()[1])[0], big);
  assert.match(failure.text, /The tool failed/);
});

test('every stop reason ends in an answer or in plain words, and only tool_use runs calls', async (t) => {
  const world = await createWorld(t);
  const bad = write('never.md');
  await outcome(world, [{ text: 'By sequence', stop: 'stop_sequence' }], 'By sequence');
  await outcome(world, [{ text: 'First half', ...bad, stop: 'max_tokens' }, { text: 'Second half' }], 'Second half');
  assert.equal(world.shown('First half').length, 1);
  await outcome(world, Array(3).fill({ stop: 'max_tokens' }), 'length limit');
  await outcome(world, [{ text: 'Looking', stop: 'pause_turn' }, { text: 'Resumed' }], 'Resumed');
  assert.equal(world.requests().at(-1).messages.at(-1).role, 'assistant');
  await outcome(world, [{ text: 'Junk', ...bad, stop: 'schema_enforcement_failed' }, { text: 'Valid' }], 'Valid');
  await outcome(world, [{}], 'gave no answer');
  const thread = await outcome(world, [{ text: 'Junk', ...bad, stop: 'refusal' }], 'declined');
  await outcome(world, [write('a.md'), { text: 'Written' }], 'Written', thread);
  await outcome(world, [{ stop: 'model_context_window_exceeded' }, { text: 'Fits now' }], 'Fits now', thread);
  const [full, shrunk] = world.requests().slice(-2);
  assert.ok(shrunk.messages.length < full.messages.length);
  await outcome(world, [{ status: 400, message: 'prompt is too long' }], 'more than the model can read');
  assert.deepEqual(world.shown('Junk'), []);
  assert.ok(!world.home.exists('clients/acme/workspace/never.md'));
});

test('passing failures are retried, also inside a stream, and a lasting one is told', async (t) => {
  const world = await createWorld(t);
  const broken = [true, 'end', 'drop'].map((cut) => ({ text: 'Broken', cut }));
  await outcome(world, [{ status: 429, headers: { 'retry-after': '1' } }, ...broken, { text: 'Whole' }], 'Whole');
  assert.deepEqual(
    world.slack.messages.map(({ text }) => text),
    ['Whole'],
  );
  assert.equal(new Set(world.model.requests.map(({ raw }) => raw)).size, 1);
  const thread = await outcome(world, Array(6).fill({ status: 529 }), 'several tries failed');
  await outcome(world, [{ status: 401 }], 'refused the API key', thread);
  assert.equal(world.requests().length, 12);
  await world.ask('again', { thread });
});

test('a run stops at its step limit or when it circles, but not for a check repeated between new work', async (t) => {
  const world = await createWorld(t, { acme: { limits: { steps: 13 } } });
  await outcome(world, Array(5).fill(list), 'kept repeating');
  assert.match(textIn(world.requests().at(-1)), /keep making the same calls/);
  const other = { calls: [['read_file', { path: 'nothing' }]] };
  await outcome(world, Array(5).fill([list, other]).flat(), 'kept repeating');
  const work = Array.from({ length: 7 }, (_, n) => [write(`${n}.md`), list]).flat();
  const thread = await outcome(world, work.slice(0, 13), 'stopped after 13 steps');
  assert.equal(world.requests().length, 5 + 10 + 13);
  assert.equal(resultsIn((await world.ask('go on', { thread })).request).length, 13);
});
