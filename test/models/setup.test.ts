import assert from 'node:assert/strict';
import { test } from 'node:test';
import { builtInPlatforms } from '../../src/app.ts';
import { costOf, priceOf } from '../../src/core/budget/pricing.ts';
import { contextOf } from '../../src/core/config/model-settings.ts';
import { describeProblem } from '../../src/core/config/settings.ts';
import { SettingsSource } from '../../src/core/config/source.ts';
import { PRESETS } from '../../src/core/model/presets.ts';
import { modelTools } from '../../src/features/subagents/ask-models.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { steward } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

function read(install, acme = '') {
  const source = new SettingsSource(scratch({ 'steward.yaml': install, 'clients/acme/client.yaml': acme }).dir, {
    platforms: builtInPlatforms,
  });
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

test('a long prompt, cached or not, is metered at its tier', () => {
  const own =
    'own/m: { input: 1, output: 2, tiers: [{ above: 900, input: 9, output: 9 }, { above: 100, input: 3, output: 4 }] }';
  const { acme, problems } = read(`prices: { ${own} }`);
  const microUsd = (model, input, cacheRead = 0) =>
    Math.round(1e6 * costOf(acme, model, { input, output: 10, cacheRead, cacheWrite: 0 }));
  assert.equal(problems, '');
  assert.deepEqual([microUsd('own/m', 100), microUsd('own/m', 101), microUsd('own/m', 1000)], [120, 343, 9090]);
  assert.equal(microUsd('claude-haiku-5-5', 100_000), 10_005);
  assert.equal(microUsd('claude-haiku-5-5', 1000, 100_000), 5525);
  assert.match(
    read('prices: { m: { input: 1, output: 1, tiers: [{ input: 2, output: 2 }] } }').problems,
    /needs above/,
  );
});

test("each hosted preset's models need only a key, and have a price under any name for its address", () => {
  for (const name of ['openai', 'gemini', 'deepseek', 'moonshot', 'moonshot-cn', 'qwen', 'qwen-cn', 'glm', 'glm-cn']) {
    const { url, roles } = PRESETS[name];
    for (const id of Object.values(roles)) {
      const { acme, problems } = read(`providers: { own: { url: "${url}" } }\nmodels: { main: ${name}/${id} }`);
      assert.equal(problems, '');
      assert.match(acme.providers[name].key, /_API_KEY$/);
      assert.ok(priceOf(acme, `${name}/${id}`).output > 0 && contextOf(acme, `${name}/${id}`) >= 128_000, id);
      assert.deepEqual(priceOf(acme, `own/${id}`), priceOf(acme, `${name}/${id}`));
    }
  }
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

test("init --provider fills the roles and saves the key, and OpenAI's models then answer", async (t) => {
  const server = await startOpenAi(t);
  server.keys.push('openai-key');
  const { env, run, home } = await steward(t, { 'steward.yaml': `providers:\n  openai: { url: "${server.url}" }\n` });
  Object.assign(env, { ANTHROPIC_API_KEY: undefined, STEWARD_EMBEDDINGS: 'off' });
  const wrong = await run(['init', '--provider', 'opnai', '--provider-key', 'openai-key']);
  assert.match(wrong.stderr, /opnai.*openai/s);
  const init = await run(['init', '--provider', 'openai', '--provider-key', 'openai-key']);
  assert.equal(init.status, 0, init.stderr);
  assert.equal(home.read('steward.yaml').match(/(main|helper|judge): "?openai\//g).length, 3);
  server.script({ calls: [['write_file', { path: 'a.md', content: 'kept' }]] }, { text: 'Written.' });
  assert.match((await run(['chat'], 'Write it\n')).stdout, /Written/);
  assert.equal(home.read('clients/acme/private/terminal-local/a.md'), 'kept');
});
