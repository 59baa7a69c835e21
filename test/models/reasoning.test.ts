// Reasoning through the whole bot. The fake refuses a history without what each maker wants back, which fails the test.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messages, segments } from '../../src/core/store/client-schema.ts';
import { HOUR } from '../../src/core/util/clock.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { decrypt } from '../fakes/openai-responses.ts';
import { scriptHelper } from '../features/memory/aside.ts';
import { gate, recording } from '../support/tools.ts';
import { until } from '../support/wait.ts';
import { ACME, createWorld, LEAD, MODELS, OPERATOR, STAFF } from '../support/world.ts';

const LOOK = { calls: [['look', {}]] };

async function setUp(t, model: string) {
  const server = await startOpenAi(t);
  const world = await createWorld(t, {
    settings: { providers: { own: { url: server.url } }, models: { ...MODELS, main: `own/${model}` } },
    files: { 'clients/acme/memory/MEMORY.md': '- The vault is in Zurich\n' },
    tools: [recording('look', { effect: 'reads', run: () => 'seen' })],
  });
  scriptHelper(world);
  let [thread, turns] = [undefined, 0];
  async function say(text, expected, user = STAFF) {
    const earlier = world.shown(expected).length;
    const { ts } = world.slack.mention(user, ACME, text, thread);
    thread ??= ts;
    await until(expected, () => world.shown(expected).length > earlier);
  }
  /** A turn with a tool call. It returns the last request, with any encrypted reasoning made readable. */
  async function turn(...first) {
    const answer = `answer-${++turns}.`;
    server.script(...first, { ...LOOK, reasoning: `thought-${turns}` }, { reasoning: 'so', text: answer });
    await say(`question-${turns}`, answer);
    return JSON.stringify(server.requests.at(-1).body, (key, value) =>
      key === 'encrypted_content' ? decrypt(value) : value,
    );
  }
  async function forget() {
    world.slack.mention(LEAD, ACME, '!forget Zurich');
    world.slack.press(LEAD, await world.card('Erase for good', 'Erase'), 'Erase');
    await world.sees('Erased 1');
  }
  const rows = (table) => world.client().db.select().from(table).all();
  return { server, world, say, turn, forget, rows };
}

for (const model of ['deepseek-flash', 'kimi-k3', 'gemini-3.8-flash', 'gpt-6.1-sol']) {
  test(`${model} gets its reasoning back after an idle gap and compression, and goes on after /forget`, async (t) => {
    const { world, say, turn, forget, rows } = await setUp(t, model);
    const assertKept = (sent, thought) =>
      model.startsWith('gemini') ? assert.doesNotMatch(sent, /skip_thought/) : assert.match(sent, thought);
    await turn();
    world.clock.advance(30 * HOUR);
    await until('the conversation to go idle', () => !rows(segments).length);
    assertKept(await turn(), /thought-1/);
    await turn();
    await say('!compress', 'Compressed from');
    assertKept(await turn(), /The gist.*thought-3/);
    await forget();
    assert.doesNotMatch(await turn(), /thought-[1-4]|Zurich/);
    assert.deepEqual(world.shown('thought-'), []);
  });
}

test("each model takes over from another, even within a turn, and sees none of the other's reasoning", async (t) => {
  const { server, world, say, turn } = await setUp(t, 'deepseek-flash');
  await turn();
  for (const model of ['kimi-k3', 'gpt-6-luna', 'gemini-3.8-flash']) {
    await say(`!model own/${model}`, 'from its next turn', OPERATOR);
    assert.ok(((await turn()).match(/thought-\d/g) ?? []).length <= 1, model);
  }
  await say('!model default', 'from its next turn', OPERATOR);
  assert.deepEqual((await turn()).match(/thought-\d/g), ['thought-1', 'thought-5']);

  const models = { ...MODELS, main: 'own/deepseek-flash', fallback: ['own/gemini-3.8-flash'] };
  const second = await createWorld(t, {
    settings: { providers: { own: { url: server.url } }, models },
    tools: [recording('look', { effect: 'reads', run: () => 'seen' })],
  });
  server.script({ ...LOOK, reasoning: 'hm' }, { status: 503 }, { text: 'Stood in.' });
  second.slack.mention(STAFF, ACME, 'Look');
  await second.sees('Stood in.');
  assert.match(JSON.stringify(server.requests.at(-1).body), /skip_thought_signature_validator/);
  assert.deepEqual(world.shown('thought-'), []);
});

test('reasoning that was being written during /forget is not kept', async (t) => {
  const { server, turn, forget, rows } = await setUp(t, 'deepseek-flash');
  const held = gate();
  const answered = turn({ ...LOOK, reasoning: 'The vault is in Zurich', text: [held.passed] });
  await until('the request', () => server.requests.length);
  await forget();
  held.open();
  assert.doesNotMatch(await answered, /Zurich/);
  assert.doesNotMatch(JSON.stringify(rows(messages)), /Zurich/);
});

test("a model that declines, and a request that cannot be made to fit, show the provider's words", async (t) => {
  const { server, world, say } = await setUp(t, 'kimi-k3');
  server.script({ status: 413, body: { error: { message: 'Request too large for this plan: limit 6000' } } });
  await say('One', 'for this plan: limit 6000');
  server.script({ deltas: [{ refusal: 'I do not ' }, { refusal: 'write fake reviews' }] });
  await say('Two', 'I do not write fake reviews');
  await say(`!model ${MODELS.main}`, 'from its next turn', OPERATOR);
  world.script({ stop: 'refusal', explanation: 'This looks like malware' });
  await say('Three', 'This looks like malware');
});
