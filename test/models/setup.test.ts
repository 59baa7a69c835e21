import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SettingsSource } from '../../src/clients/config/source.ts';
import { contextOf } from '../../src/clients/models.ts';
import { describeProblem } from '../../src/clients/settings.ts';
import { modelTools } from '../../src/tools/models.ts';
import { steward } from '../cli/steward.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { scratch } from '../support/scratch.ts';

function read(install, acme = '') {
  const source = new SettingsSource(scratch({ 'steward.yaml': install, 'clients/acme/client.yaml': acme }).dir);
  return { acme: source.current().clients.get('acme'), problems: source.problems().map(describeProblem).join('\n') };
}

test("a client uses the install's providers, and can refuse its fallbacks", () => {
  const { acme, problems } = read(
    'providers:\n  own: { url: "http://127.0.0.1:1/v1/chat/completions" }\nmodels:\n  fallback: openrouter/a/b:free',
    'models: { main: own/m, helper: own/m, judge: own/m, fallback: [] }',
  );
  assert.deepEqual([problems, acme.models.fallback, acme.providers.own.url], ['', [], 'http://127.0.0.1:1/v1']);
  assert.match(modelTools[0].needs({ settings: acme }), /two different models/);
});

test('an unknown provider is a problem at its line, and a pasted key is not repeated', () => {
  assert.match(read('models:\n  fallback:\n    - olama/x').problems, /^steward.yaml:3: Unknown provider.*"ollama"/);
  assert.match(
    read('', 'providers: { own: { key: K } }\nmodels: { main: own/m }').problems,
    /client.yaml:2: .*providers.own.url/,
  );
  const { problems } = read('providers:\n  own: { url: "https://me:hunter2@example.test", key: gsk_hunter2 }');
  assert.match(problems, /own.url must.*own.key must/s);
  assert.doesNotMatch(problems, /hunter2/);
});

test('each model has its own context size', () => {
  const sizes = (yaml) => ['claude-sonnet-5-6', 'ollama/q'].map((model) => contextOf(read(yaml).acme, model));
  assert.deepEqual(sizes('memory: { context_tokens: 5000 }'), [5000, 32_000]);
  assert.deepEqual(sizes('memory: { context_tokens: { ollama/q: 8000 } }'), [1_000_000, 8000]);
});

test('init, doctor and chat need no Anthropic key when no role uses one', async (t) => {
  const server = await startOpenAi(t);
  server.models.push('qwen:latest');
  const providers = { ollama: { url: server.url }, openrouter: { url: server.url } };
  const models = { main: 'ollama/qwen', helper: 'ollama/qwen', judge: 'openrouter/a/b' };
  const { env, run, model } = await steward(t, { 'steward.yaml': JSON.stringify({ providers, models }) });
  Object.assign(env, { ANTHROPIC_API_KEY: undefined, OPENROUTER_API_KEY: 'router-key', STEWARD_EMBEDDINGS: 'off' });
  const [init, doctor] = await Promise.all([run(['init']), run(['doctor'])]);
  assert.equal(init.status, 0, init.stderr);
  assert.doesNotMatch(doctor.stdout, /✗ (Anthropic|Provider)|prices.ollama/);
  assert.match(doctor.stdout, /✓ Model ollama\/qwen.*! Model openrouter\/a\/b.*! prices.openrouter\/a\/b.*dearest/s);
  assert.deepEqual([...new Set(server.requests.map(({ route }) => route))].toSorted(), [
    'GET /api/ps',
    'GET /v1/key',
    'GET /v1/models',
    'POST /api/show',
  ]);
  server.script({ text: 'All local.' });
  const chat = await run(['chat'], 'Hello\n');
  assert.match(chat.stdout, /All local/, chat.stderr);
  assert.deepEqual(model.requests, []);

  server.keys.push('another');
  delete env.OPENROUTER_API_KEY;
  assert.match(
    (await run(['doctor'])).stdout,
    /✗ Provider ollama: The key was refused.*✗ Provider openrouter: OPENROUTER_API_KEY is not set/s,
  );
});
