import assert from 'node:assert/strict';
import { test } from 'node:test';
import { callsOf, textOf, userText } from '../../src/core/model/model.ts';
import { withPortableHistory } from '../../src/core/model/portable-history.ts';
import { openAiModel, STALL_MS } from '../../src/models/openai/index.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { testClock } from '../support/clock.ts';
import { until } from '../support/wait.ts';

const NEVER = new Promise(() => {});
const BASE = { model: 'm', system: 'Be brief.', tools: [], messages: [userText('Hi')], maxTokens: 99, cache: true };

async function rig(t, apiKey = undefined) {
  const [server, clock] = [await startOpenAi(t), testClock()];
  const model = openAiModel({ url: server.url, apiKey, clock });
  const ask = (step, request = {}, through = model) => {
    server.script(step);
    return through({ ...BASE, ...request });
  };
  return { server, clock, model, ask, sent: () => server.requests.at(-1).body };
}

const resultsFor = (message, more = {}) => ({
  role: 'user',
  parts: callsOf(message).map(({ id }) => ({ type: 'result', id, text: 'done', failed: false, ...more })),
});

test('text streams without the reasoning, in a field or in tags', async (t) => {
  const { ask } = await rig(t);
  for (const step of [
    { reasoning: 'let me see', text: ['你好', ', Ann'] },
    { text: ['<thi', 'nk>let me', ' see</th', 'ink>\n\n你好', ', Ann'] },
  ]) {
    const drafts = [];
    const { message, stop } = await ask(step, { onText: (text) => drafts.push(text) });
    assert.deepEqual([drafts, textOf(message), stop], [['你好', '你好, Ann'], '你好, Ann', 'done']);
  }
});

test('calls are put together however a server numbers them', async (t) => {
  const { ask } = await rig(t);
  const piece = (index, id, name, json) => ({ tool_calls: [{ index, id, function: { name, arguments: json } }] });
  const _ = undefined;
  const styles = {
    interleaved: [
      piece(0, 'x', 'a', '{"n"'),
      piece(1, 'y', 'a', '{"n":'),
      piece(0, _, _, ':1}'),
      piece(1, '', '', '2}'),
    ],
    'no ids': [piece(0, _, 'a', '{"n":1}'), piece(1, _, 'a', '{"n":2}')],
    'one id': [piece(0, 'x', 'a', '{"n":1}'), piece(1, 'x', 'a', '{"n":2}')],
    'one index': [piece(0, 'x', 'a', '{"n":1}'), piece(0, 'y', 'a', ''), piece(0, _, _, '{"n":2}')],
    neither: [piece(_, _, 'a', '{"n":'), piece(_, _, _, '1}'), piece(_, _, 'a', '{"n":2}')],
    'all repeated': [
      piece(0, 'x', 'a', '{"n":'),
      piece(0, 'x', 'a', '1}'),
      piece(0, 'x', 'a', ''),
      piece(1, 'y', 'a', '{"n":2}'),
    ],
    'odd forms': [piece(0, 'functions.a:0', 'a', { n: 1 }), piece(1, 'y', 'a', JSON.stringify('{"n":2}'))],
  };
  for (const [style, deltas] of Object.entries(styles)) {
    const { message, stop } = await ask({ deltas, finish: 'stop' });
    const calls = callsOf(message);
    assert.deepEqual(
      [stop, ...calls.map(({ name, input }) => [name, input])],
      ['tools', ['a', { n: 1 }], ['a', { n: 2 }]],
      style,
    );
    assert.equal(new Set(calls.map(({ id }) => /^[\w-]+$/.exec(id)[0])).size, 2, style);
  }
  const bare = await ask({ deltas: [piece(0, 'x', 'a', ''), piece(0, 'y', 'a', '')] });
  assert.deepEqual(
    callsOf(bare.message).map(({ input }) => input),
    [{}, {}],
  );
});

test('reasoning goes back to the model that wrote it, and to no other', async (t) => {
  const { ask, model, sent } = await rig(t);
  const detail = (more) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...more }] });
  const deltas = [detail({ text: 'a' }), detail({ text: 'b' }), detail({ signature: 's' })];
  const { message } = await ask(
    { reasoning: 'think hard', calls: [['a', {}]], deltas },
    {},
    withPortableHistory('one', model),
  );
  const messages = [userText('Hi'), message, resultsFor(message)];
  await ask({}, { messages }, withPortableHistory('one', model));
  assert.equal(sent().messages[2].reasoning_content, 'think hard');
  assert.deepEqual(sent().messages[2].reasoning_details, detail({ text: 'ab', signature: 's' }).reasoning_details);
  await ask({}, { messages, model: 'deepseek-next' }, withPortableHistory('two', model));
  assert.doesNotMatch(JSON.stringify(sent()), /think hard|reasoning_details/);
});

test('images follow their results, and a model that refuses them is told what it missed', async (t) => {
  const { ask, sent, server } = await rig(t);
  const images = [{ mediaType: 'image/png', base64: 'AAAA' }];
  const { message } = await ask({
    calls: [
      ['a', {}],
      ['b', {}],
    ],
  });
  const first = { role: 'user', parts: [{ type: 'text', text: 'Look \ud83d', images }] };
  const messages = [first, message, resultsFor(message, { images }), userText('Well?')];
  await ask({}, { messages });
  assert.deepEqual(
    sent().messages.map(({ role }) => role),
    ['system', 'user', 'assistant', 'tool', 'tool', 'user'],
  );
  assert.equal(JSON.stringify(sent()).split('data:image/png;base64,AAAA').length - 1, 3);
  server.script({ status: 404, body: { error: { message: 'No endpoints found that support image input' } } });
  assert.equal(textOf((await ask({ text: 'I cannot see it.' }, { messages })).message), 'I cannot see it.');
  assert.match(sent().messages[1].content, /image is left out/);
});

test('cached tokens are told apart, and missing counts are estimated', async (t) => {
  const { ask } = await rig(t);
  const counts = { prompt_tokens: 100, completion_tokens: 7 };
  for (const [more, expected] of [
    [{ prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 } }, [30, 7, 60, 10]],
    [{ prompt_cache_hit_tokens: 64 }, [36, 7, 64, 0]],
    [{ cached_tokens: 80 }, [20, 7, 80, 0]],
    [{ total_tokens: 150 }, [100, 50, 0, 0]],
  ]) {
    assert.deepEqual(Object.values((await ask({ usage: { ...counts, ...more } })).usage), expected);
  }
  for (const given of [null, { prompt_tokens: 0, completion_tokens: 0 }]) {
    const step = { text: '字'.repeat(50), reasoning: '想'.repeat(50), usage: given };
    const { usage } = await ask(step, { messages: [userText('问'.repeat(500))] });
    assert.ok(usage.input >= 500 && usage.input < 600 && usage.output === 100, JSON.stringify(usage));
  }
});

test('each finish reason has its meaning, and a call that was cut short is dropped', async (t) => {
  const { ask } = await rig(t);
  const reasons = {
    stop: 'done',
    eos: 'done',
    content_filter: 'refusal',
    model_length: 'context_full',
    tool_calls: 'invalid',
  };
  for (const [finish, stop] of Object.entries(reasons)) assert.equal((await ask({ text: 'a', finish })).stop, stop);
  assert.equal((await ask({ deltas: [{ refusal: 'No.' }] })).stop, 'refusal');
  const { stop, message } = await ask({ calls: [['a', {}]], finish: 'length' });
  assert.deepEqual([stop, message.parts], ['length', []]);
});

test('each failure has its meaning, after one request', async (t) => {
  const { ask, server } = await rig(t);
  const refusal = (status, message, more = {}) => ({ status, body: { error: { message, ...more } } });
  const cases = [
    [refusal(402, 'Insufficient Balance'), 'billing'],
    [refusal(429, 'Quota', { code: 'insufficient_quota' }), 'billing'],
    [refusal(429, 'Slow down'), 'passing'],
    [refusal(503, 'Loading model'), 'passing'],
    [refusal(403, 'Your input was flagged'), 'rejected'],
    [refusal(400, 'Model Not Exist'), 'unknown_model'],
    [refusal(400, 'The supported API model names are deepseek-flash, but you passed m'), 'unknown_model'],
    [{ status: 404, body: { error: 'model "m" not found, try pulling it first' } }, 'unknown_model'],
    [refusal(400, 'the request exceeds the available context size'), 'too_long'],
    [refusal(400, 'Provider returned error', { metadata: { raw: 'prompt is too long' } }), 'too_long'],
    [{ status: 400, body: { object: 'error', message: "This model's maximum context length is 9" } }, 'too_long'],
    [refusal(422, 'Bad field'), 'rejected'],
    [{ text: 'Half', cut: { code: 402, message: 'No.' } }, 'billing'],
    [{ text: 'Half', cut: { message: 'Overloaded' } }, 'passing'],
    [{ text: 'Half', cut: 'drop' }, 'passing'],
    [{ text: 'Half', finish: null }, 'passing'],
    [{ text: 'Half', finish: 'insufficient_system_resource' }, 'passing'],
    [{ status: 200, body: 'not a stream' }, 'passing'],
  ];
  for (const [step, failure] of cases) await assert.rejects(ask(step), { failure }, JSON.stringify(step));
  assert.equal(server.requests.length, cases.length);
  await assert.rejects(
    ask({ status: 429, headers: { 'retry-after': '7' } }),
    ({ details }) => details.retryAfterMs === 7000,
  );
});

test('a stall and a stop end the call, and what it used is reported', async (t) => {
  const { ask, clock } = await rig(t);
  for (const failure of ['passing', 'aborted']) {
    const stop = new AbortController();
    let draft = '';
    const call = ask(
      { reasoning: 'hm', text: ['Half', NEVER] },
      { signal: stop.signal, onText: (text) => (draft = text) },
    );
    await until('the draft', () => draft);
    if (failure === 'aborted') stop.abort();
    else clock.advance(STALL_MS);
    await assert.rejects(call, (error) => error.failure === failure && error.details.usage.output > 0);
  }
});

test('nothing from the environment is sent, and no error holds the key', async (t) => {
  const ambient = { OPENAI_API_KEY: 'ambient', OPENAI_ORG_ID: 'ambient', OPENAI_CUSTOM_HEADERS: 'x-token: ambient' };
  Object.assign(process.env, ambient);
  t.after(() => Object.keys(ambient).map((name) => delete process.env[name]));
  const keyless = await rig(t);
  await keyless.ask({});
  assert.doesNotMatch(JSON.stringify(keyless.server.requests[0].headers), /ambient|authorization/);
  const { ask, server } = await rig(t, 'plain-words');
  server.keys.push('another');
  await assert.rejects(ask({}), { failure: 'key', message: '401 Incorrect API key provided: Bearer [redacted]' });
});
