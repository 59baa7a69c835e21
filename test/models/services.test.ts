// What single services demand, outside the common format.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicAccount } from '../../src/core/config/model-settings.ts';
import { userText } from '../../src/core/model/model.ts';
import { MINUTE } from '../../src/core/util/clock.ts';
import { checkModel } from '../../src/models/anthropic/doctor.ts';
import { anthropicModel } from '../../src/models/anthropic/index.ts';
import { openAiModel } from '../../src/models/openai/index.ts';
import { checkOllamaContext } from '../../src/models/openai/ollama-doctor.ts';
import { NO_PROGRESS_MS } from '../../src/models/stream-timeout.ts';
import { startAnthropic } from '../fakes/anthropic.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { testClock } from '../support/clock.ts';
import { listen } from '../support/http.ts';
import { until } from '../support/wait.ts';

const REQUEST = {
  model: 'claude-test',
  system: '',
  tools: [],
  messages: [userText('Hi')],
  maxTokens: 99,
  cache: false,
};

test('an Anthropic key with no workspace uses the only or the default one, and otherwise asks for a choice', async (t) => {
  const fake = await startAnthropic();
  t.after(fake.close);
  const account = { apiKey: fake.apiKey, baseUrl: fake.url };
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ id: `wrkspc_${name}`, name }));
  async function usedWorkspace(workspaces, workspaceId = undefined) {
    fake.workspaces = workspaces;
    await anthropicModel({ ...account, workspaceId, clock: testClock() })(REQUEST);
    return fake.requests.at(-1).workspace;
  }
  assert.equal(await usedWorkspace([]), undefined);
  assert.equal(await usedWorkspace([a]), a.id);
  assert.equal(await usedWorkspace([b, { ...c, isDefault: true }]), c.id);
  await assert.rejects(usedWorkspace([a, b]), { failure: 'key', message: /Set ANTHROPIC_WORKSPACE_ID/ });
  const [finding] = await checkModel(account, ['claude-test']);
  assert.match(finding.fix, /ANTHROPIC_WORKSPACE_ID to one of wrkspc_a \(a\), wrkspc_b \(b\)/);
  assert.equal(await usedWorkspace([a, b], b.id), b.id);
  await assert.rejects(usedWorkspace([a, b], c.id), { failure: 'key', message: /wrkspc_c not found/ });

  const install = { ANTHROPIC_API_KEY: 'install', ANTHROPIC_WORKSPACE_ID: a.id };
  assert.equal(anthropicAccount({}, install).workspaceId, a.id);
  assert.equal(anthropicAccount({ ANTHROPIC_API_KEY: 'own' }, install).workspaceId, undefined);
});

test('a stream that only pings ends at a deadline, in each format', async (t) => {
  let stream;
  const server = await listen((_request, response) => {
    stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
  });
  t.after(server.close);
  const clock = testClock();
  const compatible = openAiModel({ url: server.url, clock });
  for (const [ask, model, ping] of [
    [
      anthropicModel({ apiKey: 'key', baseUrl: server.url, clock }),
      'claude-test',
      'event: ping\ndata: {"type":"ping"}',
    ],
    [compatible, 'deepseek-flash', ': keep-alive\n\ndata: {"choices":[{"delta":{"content":""}}]}'],
    [compatible, 'gpt-6-luna', 'event: keepalive\ndata: {"type":"keepalive"}'],
  ]) {
    stream = undefined;
    const ended = assert.rejects(ask({ ...REQUEST, model }), { failure: 'passing', message: /no more of the answer/ });
    await until('the request', () => stream);
    for (let waited = 0; waited < NO_PROGRESS_MS; waited += MINUTE / 2) {
      await new Promise((sent) => stream.write(`${ping}\n\n`, sent));
      // The client reads the ping in a later turn of the event loop.
      await sleep(5);
      clock.advance(MINUTE / 2);
    }
    await ended;
  }
});

test('a stream that ends with [DONE] and no finish reason is an answer', async (t) => {
  const server = await startOpenAi(t);
  function ask(step) {
    server.script({ ...step, onlyDone: true, usage: step.usage ?? null });
    return openAiModel({ url: server.url, clock: testClock() })({ ...REQUEST, model: 'kimi-k3' });
  }
  assert.equal((await ask({ text: 'Whole.' })).stop, 'done');
  assert.equal((await ask({ calls: [['look', {}]] })).stop, 'tools');
  assert.equal((await ask({ calls: [['look', {}]], usage: { completion_tokens: 99 } })).stop, 'length');
  await assert.rejects(ask({}), { failure: 'passing' });
});

test("the doctor compares Ollama's context with what Steward assumes", async (t) => {
  const server = await startOpenAi(t);
  async function check(context_length) {
    server.loaded = context_length ? [{ name: 'qwen:latest', context_length }] : [];
    const { level, fix } = await checkOllamaContext('ollama', { url: server.url }, 'qwen', 32_000);
    return `${level}: ${fix}`;
  }
  assert.match(await check(4096), /^problem: .*OLLAMA_CONTEXT_LENGTH=32000/);
  assert.match(await check(16_384), /^warning: .*memory.context_tokens to 16384/);
  assert.match(await check(undefined), /^warning: .*run the model once/);
  assert.match(await check(32_768), /^ok/);
});
