import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { callsOf, ModelError, textOf, userText } from '../../src/core/model/model.ts';
import { checkModel } from '../../src/models/anthropic/doctor.ts';
import { anthropicModel, STALL_MS } from '../../src/models/anthropic/index.ts';
import { startAnthropic } from '../fakes/anthropic.ts';
import { testClock } from '../support/clock.ts';
import { listen, unusedPort } from '../support/http.ts';
import { until } from '../support/wait.ts';

const tools = [{ name: 'look', description: 'Look.', schema: { type: 'object' } }];
const defaults = { model: 'claude-test', system: 'Be brief.', tools, maxTokens: 100, cache: true };
const never = new Promise(() => {});

async function setUp(t, account = {}) {
  const fake = await startAnthropic();
  t.after(fake.close);
  const clock = testClock();
  const model = anthropicModel({ apiKey: fake.apiKey, baseUrl: fake.url, clock, ...account });
  const ask = (request = {}) => model({ ...defaults, messages: [userText('hi')], ...request });
  const failure = async (request = {}) => {
    const error = await ask(request).catch((thrown) => thrown);
    assert.ok(error instanceof ModelError, inspect(error));
    return error;
  };
  return { fake, clock, ask, failure };
}

test('text streams as it grows', async (t) => {
  const { fake, ask } = await setUp(t);
  fake.respond = () => ({ text: ['你', '好 ', 'there'], outputTokens: 7 });
  const seen = [];
  const answer = await ask({ onText: (text) => seen.push(text) });
  assert.deepEqual(seen, ['你', '你好 ', '你好 there']);
  assert.deepEqual([textOf(answer.message), answer.stop, answer.usage.output], ['你好 there', 'done', 7]);
});

test('a stored answer is replayed unchanged, results first, and the prefix is read from the cache', async (t) => {
  const { fake, ask } = await setUp(t);
  fake.respond = () => ({
    text: ' ',
    calls: [
      ['look', { at: 'a' }],
      ['look', {}],
    ],
  });
  const opening = [userText('one'), userText('two')];
  const first = await ask({ messages: opening });
  const stored = JSON.parse(JSON.stringify(first.message));
  assert.equal(first.stop, 'tools');
  assert.deepEqual(
    callsOf(stored).map(({ input }) => input),
    [{ at: 'a' }, {}],
  );
  const results = callsOf(stored).map(({ id }) => ({ type: 'result', id, text: '', failed: true }));
  const messages = [...opening, stored, { role: 'user', parts: [{ type: 'text', text: 'and \ud83d' }, ...results] }];
  const before = structuredClone(messages);
  const second = await ask({ messages });
  const { body, raw } = fake.requests[1];
  assert.deepEqual(messages, before);
  assert.equal(body.messages.length, 4);
  assert.ok(raw.includes(JSON.stringify(stored.raw)));
  assert.deepEqual(
    stored.raw.map(({ type }) => type),
    ['thinking', 'tool_use', 'tool_use'],
  );
  assert.equal(raw.match(/cache_control/g).length, 2);
  assert.ok(body.system[0].cache_control && body.messages[3].content[2].cache_control);
  assert.ok(first.usage.cacheWrite > 0);
  assert.equal(second.usage.cacheRead, first.usage.cacheWrite);
});

test('nothing empty is sent, and nothing is cached unless asked', async (t) => {
  const { fake, ask } = await setUp(t);
  const messages = [userText('hi'), { role: 'assistant', parts: [], raw: [] }, userText(' ')];
  const { usage } = await ask({ messages, system: '', tools: [], cache: false });
  assert.doesNotMatch(fake.requests[0].raw, /cache_control|system|tools|assistant/);
  assert.deepEqual([usage.input > 0, usage.cacheWrite], [true, 0]);
});

test('every stop reason is mapped, and only a tool stop keeps calls', async (t) => {
  const { fake, ask } = await setUp(t);
  const stops = {
    end_turn: 'done',
    stop_sequence: 'done',
    max_tokens: 'length',
    pause_turn: 'paused',
    refusal: 'refusal',
    model_context_window_exceeded: 'context_full',
    schema_enforcement_failed: 'invalid',
    something_new: 'invalid',
  };
  for (const [stop, expected] of Object.entries(stops)) {
    fake.respond = () => ({ text: 'x', calls: [['look', {}]], stop });
    const answer = await ask();
    assert.deepEqual([answer.stop, callsOf(answer.message)], [expected, []]);
    await ask({ messages: [userText('hi'), answer.message, ...(expected === 'paused' ? [] : [userText('go on')])] });
  }
  fake.respond = () => ({ text: 'x', stop: 'tool_use' });
  assert.equal((await ask()).stop, 'invalid');
});

test('each refusal is classified after one attempt, without the key', async (t) => {
  const { fake, failure } = await setUp(t);
  const cases = [
    [{ status: 529 }, 'passing'],
    [{ status: 500 }, 'passing'],
    [{ status: 408 }, 'passing'],
    [{ status: 429 }, 'passing'],
    [{ status: 401, message: `bad key ${fake.apiKey}` }, 'key'],
    [{ status: 403 }, 'key'],
    [{ status: 402 }, 'billing'],
    [{ status: 400, message: 'Your credit balance is too low' }, 'billing'],
    [{ status: 404 }, 'unknown_model'],
    [{ status: 413 }, 'too_long'],
    [{ status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' }, 'too_long'],
    [{ status: 400 }, 'rejected'],
    [{ cut: true, errorType: 'invalid_request_error' }, 'rejected'],
    [{ cut: true, errorType: 'billing_error' }, 'billing'],
  ];
  for (const [step, expected] of cases) {
    fake.respond = () => step;
    const error = await failure();
    assert.equal(error.failure, expected, JSON.stringify(step));
    assert.ok(!inspect(error).includes(fake.apiKey));
  }
  assert.equal(fake.requests.length, cases.length);
  fake.respond = () => ({ status: 429, headers: { 'retry-after': '7' } });
  assert.equal((await failure()).details.retryAfterMs, 7000);
});

test('thinking under a changed prompt is stale', async (t) => {
  const { ask, failure } = await setUp(t);
  const messages = [userText('hi'), (await ask()).message, userText('again')];
  assert.equal((await failure({ messages, system: 'Be long.' })).failure, 'stale_thinking');
});

for (const cut of [true, 'end', 'drop'] as const) {
  test(`a stream that breaks off (${cut}) is worth a retry and is paid for`, async (t) => {
    const { fake, failure } = await setUp(t);
    fake.respond = () => ({ text: 'x'.repeat(400), cut });
    const { failure: kind, details } = await failure();
    assert.deepEqual([kind, details.usage.output, details.usage.cacheWrite > 0], ['passing', 100, true]);
  });
}

test('a closed port and a web page are passing failures', async (t) => {
  const page = await listen((_, response) => response.end('<html>Sign in</html>'));
  t.after(page.close);
  for (const baseUrl of [`http://127.0.0.1:${await unusedPort()}`, page.url]) {
    assert.equal((await (await setUp(t, { baseUrl })).failure()).failure, 'passing');
  }
});

test('silence ends a call, before the headers or after', async (t) => {
  const { fake, clock, failure } = await setUp(t);
  fake.respond = () => {
    clock.advance(STALL_MS);
    return never;
  };
  assert.match((await failure()).message, /sent nothing/);
  fake.respond = () => ({ text: ['a', never] });
  const error = await failure({ onText: () => clock.advance(STALL_MS) });
  assert.deepEqual([error.failure, error.details.usage.cacheWrite > 0], ['passing', true]);
});

test('a slow answer that keeps coming is not a stall', async (t) => {
  const { fake, clock, ask } = await setUp(t);
  let seen = '';
  const after = (text) => until(text, () => seen === text).then(() => clock.advance(STALL_MS * 0.6));
  fake.respond = () => ({ text: ['a', after('a'), 'b', after('ab'), 'c'] });
  assert.equal(textOf((await ask({ onText: (text) => (seen = text) })).message), 'abc');
});

test('a stopped call is aborted, and one stopped beforehand is never sent', async (t) => {
  const { fake, failure } = await setUp(t);
  fake.respond = () => ({ text: ['a', never] });
  const stop = new AbortController();
  const error = await failure({ signal: stop.signal, onText: () => stop.abort() });
  assert.deepEqual([error.failure, error.details.usage.cacheWrite > 0], ['aborted', true]);
  assert.equal((await failure({ signal: stop.signal })).failure, 'aborted');
  assert.equal(fake.requests.length, 1);
});

test('credentials in the environment are never used', async (t) => {
  const ambient = {
    ANTHROPIC_API_KEY: 'other',
    ANTHROPIC_AUTH_TOKEN: 'other',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Api-Key: other\nAuthorization: Bearer other',
  };
  Object.assign(process.env, ambient);
  t.after(() => Object.keys(ambient).map((name) => delete process.env[name]));
  assert.equal((await (await setUp(t)).ask()).stop, 'done');
  assert.equal((await (await setUp(t, { apiKey: '' })).failure()).failure, 'key');
});

test('the doctor names each fault without a paid call', async (t) => {
  const { fake } = await setUp(t);
  fake.models = {
    'claude-old': { lifecycle: 'deprecated', retires_at: '2027-01-22T00:00:00Z' },
    'claude-gone': { lifecycle: 'retired' },
  };
  const account = { apiKey: fake.apiKey, baseUrl: fake.url };
  const check = (changes) =>
    checkModel({ ...account, ...changes }, ['claude-a', 'claude-a', 'claude-old', 'claude-gone', 'typo']);
  assert.deepEqual(
    (await check({})).map(({ level }) => level),
    ['ok', 'warning', 'problem', 'warning'],
  );
  for (const [changes, detail] of [
    [{ apiKey: undefined }, /not set/],
    [{ apiKey: 'wrong-key' }, /refused/],
    [{ baseUrl: 'nonsense' }, /not an http/],
    [{ baseUrl: `http://127.0.0.1:${await unusedPort()}` }, /ECONNREFUSED/],
  ]) {
    const findings = await check(changes);
    assert.deepEqual(
      findings.map(({ level }) => level),
      ['problem'],
    );
    assert.match(findings[0].detail, detail);
  }
  assert.deepEqual(fake.requests, []);
});
