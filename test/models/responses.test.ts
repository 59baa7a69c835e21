import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callsOf, textOf, userText } from '../../src/core/model/model.ts';
import { openAiModel } from '../../src/models/openai/index.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { decrypt } from '../fakes/openai-responses.ts';
import { testClock } from '../support/clock.ts';

const tools = [{ name: 'look', description: 'Look.', schema: { type: 'object' } }];
const images = [{ mediaType: 'image/png', base64: 'AAAA' }];

async function setUp(t) {
  const server = await startOpenAi(t);
  const model = openAiModel({ url: server.url, clock: testClock() });
  function ask(name, step, request = {}) {
    server.script(step);
    const messages = [userText('Hi')];
    return model({ model: name, system: 'Be brief.', tools, messages, maxTokens: 99, cache: true, ...request });
  }
  /** A tool call, and its result sent back. */
  async function roundTrip(name) {
    const { message, stop } = await ask(name, { reasoning: 'plan', text: 'Looking.', calls: [['look', { at: 1 }]] });
    const [{ id, input }] = callsOf(message);
    assert.deepEqual([stop, input], ['tools', { at: 1 }]);
    const result = { role: 'user', parts: [{ type: 'result', id, text: 'a cat', failed: false, images }] };
    const answer = await ask(name, { text: 'A cat.' }, { messages: [userText('Hi'), message, result] });
    assert.equal(textOf(answer.message), 'A cat.');
    const requests = server.requests.splice(0);
    return { routes: requests.map(({ route }) => route.split('/').at(-1)), sent: requests.at(-1).body };
  }
  return { server, ask, roundTrip };
}

test("OpenAI's reasoning models call tools through the Responses API, at any address", async (t) => {
  const { roundTrip } = await setUp(t);
  for (const model of ['gpt-5.6-terra', 'gpt-6-luna', 'gpt-6-astra', 'gpt-6.1-sol']) {
    const { routes, sent } = await roundTrip(model);
    assert.deepEqual(routes, ['responses', 'responses']);
    assert.deepEqual(
      sent.input.map(({ type, role }) => type ?? role),
      ['user', 'reasoning', 'assistant', 'function_call', 'function_call_output', 'user'],
    );
    assert.equal(decrypt(sent.input[1].encrypted_content), `${model}:plan`);
    assert.deepEqual([sent.store, sent.include, sent.tools[0].strict], [false, ['reasoning.encrypted_content'], false]);
  }
});

test("a gateway's alias finds the Responses API, and a gateway without it gets no reasoning", async (t) => {
  const { server, roundTrip } = await setUp(t);
  server.aliases.smart = 'gpt-6-astra';
  assert.deepEqual((await roundTrip('smart')).routes, ['completions', 'responses', 'responses']);
  server.routes.pop();
  assert.equal((await roundTrip('gpt-6-luna')).sent.reasoning_effort, 'none');
  await assert.rejects(roundTrip('gpt-6-astra'), { failure: 'rejected', message: /only supported in v1\/responses/ });
});

test('a response streams, counts its cached tokens, and says how it ended', async (t) => {
  const { ask } = await setUp(t);
  const drafts = [];
  const usage = { input_tokens: 100, output_tokens: 7, input_tokens_details: { cached_tokens: 60 } };
  const answer = await ask('gpt-6-luna', { text: ['你好', ', Ann'], usage }, { onText: (text) => drafts.push(text) });
  assert.deepEqual([drafts, textOf(answer.message)], [['你好', '你好, Ann'], '你好, Ann']);
  assert.deepEqual(answer.usage, { input: 40, output: 7, cacheRead: 60, cacheWrite: 0 });
  const cut = await ask('gpt-6-luna', { calls: [['look', {}]], finish: 'max_output_tokens' });
  assert.deepEqual([cut.stop, cut.message.parts], ['length', []]);
  assert.equal((await ask('gpt-6-luna', { finish: 'content_filter' })).stop, 'refusal');
  for (const [step, failure] of [
    [{ text: 'Half', finish: null }, 'passing'],
    [{ cut: { code: 'server_error', message: 'Oops' } }, 'passing'],
    [{ cut: { code: 'context_length_exceeded', message: 'Too much' } }, 'too_long'],
    [
      { status: 400, body: { error: { message: 'The encrypted content gAAA could not be verified.' } } },
      'stale_thinking',
    ],
  ])
    await assert.rejects(ask('gpt-6-luna', step), { failure });
});
