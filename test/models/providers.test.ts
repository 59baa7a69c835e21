// Other providers, fallbacks, `/model` and `ask_models`, through the whole bot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { usage } from '../../src/core/store/client-schema.ts';
import { MINUTE } from '../../src/core/util/clock.ts';
import { startOpenAi } from '../fakes/openai.ts';
import { until } from '../support/wait.ts';
import {
  ACME,
  createWorld,
  GLOBEX,
  GUEST,
  MODELS,
  OPERATOR,
  resultsIn,
  SHARED,
  STAFF,
  TG,
  textIn,
} from '../support/world.ts';

async function rig(t, models, { settings = {}, ...more }: any = {}) {
  const server = await startOpenAi(t);
  const providers = { ollama: { url: server.url }, deepseek: { url: server.url } };
  const world = await createWorld(t, {
    settings: { providers, models: { ...MODELS, ...models }, ...settings },
    env: { DEEPSEEK_API_KEY: 'install-key' },
    ...more,
  });
  const say = async (text, expected, { user = STAFF, channel = ACME, thread = undefined } = {}) => {
    const { ts } = world.slack.mention(user, channel, text, thread);
    await world.sees(expected);
    return thread ?? ts;
  };
  const metered = () => world.client().db.select().from(usage).all();
  return { server, world, say, metered, asked: () => server.requests.map(({ body }) => body.model) };
}

test("a client's own key and tools work on another provider, and broken arguments run nothing", async (t) => {
  const files = { 'clients/acme/.env': 'DEEPSEEK_API_KEY=acme-key\n' };
  const { server, world, say, metered } = await rig(t, { main: 'deepseek/deepseek-next' }, { files });
  server.script(
    { reasoning: 'private thought', calls: [['write_file', '{"path": "a.md", "content": "x']] },
    { calls: [['write_file', { path: 'b.md', content: 'kept' }]] },
    { text: 'Written.' },
    { text: 'Hello Globex.' },
  );
  await say('Write it', 'Written.');
  assert.match(server.requests[1].body.messages.at(-1).content, /^Error: Bad arguments/);
  assert.deepEqual(
    ['a.md', 'b.md'].map((name) => world.home.exists(`clients/acme/workspace/${name}`)),
    [false, true],
  );
  assert.deepEqual(world.shown('private thought'), []);
  await say('Hi', 'Hello Globex.', { channel: GLOBEX });
  const keys = server.requests.map(({ headers }) => headers.authorization.slice(7));
  assert.deepEqual(keys, ['acme-key', 'acme-key', 'acme-key', 'install-key']);
  // 1,000 tokens in and 100 out, at the dearest price.
  assert.deepEqual([metered()[0].model, metered()[0].usd], ['deepseek/deepseek-next', 0.015]);
});

test('a conversation goes to a fallback and back, with its thinking intact', async (t) => {
  const { server, world, say, metered, asked } = await rig(t, { fallback: ['deepseek/gone', 'ollama/qwen'] });
  const { thread } = await world.ask('First');
  const drafted = until('the draft', () => world.clock.advance(100) ?? world.shown('Broken start')[0]);
  world.script({ text: ['Broken start', drafted], cut: true });
  server.script({ status: 404 }, { reasoning: 'foreign', calls: [['read_file', 'not json']] }, { text: 'Stood in.' });
  await say('Second', 'Stood in.', { thread });
  assert.deepEqual(world.shown('Broken start'), []);
  assert.deepEqual([asked(), world.requests().length], [['gone', 'qwen', 'qwen'], 2]);
  assert.doesNotMatch(JSON.stringify(server.requests), /signature/);
  assert.deepEqual(
    metered().map(({ model, usd }) => [model, usd > 0]),
    [
      [MODELS.main, true],
      [MODELS.main, true],
      ['ollama/qwen', false],
      ['ollama/qwen', false],
    ],
  );
  assert.match(world.log, /a fallback model answered/);
  await say('!model', `ollama/qwen last answered in place of ${MODELS.main}`, { thread });

  world.clock.advance(10 * MINUTE);
  const { request } = await world.ask('Third', { thread });
  assert.equal(request.messages[1].content[0].type, 'thinking');
  assert.match(textIn(request), /Stood in/);
  assert.doesNotMatch(textIn(request), /foreign/);
});

test('a stop, a refused key and a cap reach no fallback', async (t) => {
  const { world, say, asked } = await rig(t, { fallback: ['ollama/qwen'] }, { acme: { budget: { daily_usd: 1 } } });
  world.script({ text: ['Slow', new Promise(() => {})] });
  const thread = await say('One', 'Slow');
  await say('!stop', 'Stopped', { thread });
  world.script({ status: 401 });
  await say('Two', 'refused the API key');
  world.script({ text: 'Dear.', outputTokens: 1e6 });
  await say('Three', 'Dear.');
  world.slack.mention(STAFF, ACME, 'Four');
  await world.settle();
  assert.deepEqual([asked(), world.requests().length], [[], 3]);
});

test('an outage is waited out when the fallback is too small', async (t) => {
  const { server, world } = await rig(t, { fallback: ['ollama/qwen'] });
  const { thread } = await world.ask('Keep this');
  server.respond = () => ({ status: 400, body: { error: { message: 'exceeds the available context size' } } });
  const { request } = await world.ask('Again', { thread, steps: [{ status: 529 }] });
  assert.match(textIn(request), /Keep this/);
});

test('/model switches one conversation, as far as the role allows', async (t) => {
  const { server, world, say, asked } = await rig(t, { choices: ['ollama/qwen'] });
  const { thread } = await world.ask('First');
  await say('!model ollama/other', 'Only an operator', { thread });
  await say('!model nowhere/x', 'no provider nowhere', { thread, user: OPERATOR });
  await say('!model openrouter/x', 'OPENROUTER_API_KEY', { thread, user: OPERATOR });
  await say('!model ollama/qwen', 'for the team', { user: GUEST, channel: SHARED });
  await say('!model Ollama/Qwen', 'from its next turn', { thread });
  server.script({ text: 'From qwen.' }, { text: 'From other.' }, { text: 'In the DM.' });
  await say('Second', 'From qwen.', { thread });
  await world.ask('Another thread');
  await say('!model deepseek/other', 'no price', { thread, user: OPERATOR });
  await say('Third', 'From other.', { thread });
  world.slack.mention(STAFF, ACME, '!model default', thread);
  await until('the third switch', () => world.shown('from its next turn').length === 3);
  assert.match(textIn((await world.ask('Fourth', { thread })).request), /From qwen.*From other/);

  world.telegram.dm(TG.member, '/model ollama/qwen');
  world.telegram.dm(TG.member, 'Hello');
  await world.sees('In the DM.');
  assert.deepEqual(asked(), ['qwen', 'other', 'qwen']);
});

test('ask_models compares what it gets, and says what it could not', async (t) => {
  const models = { choices: ['ollama/a', 'ollama/b'], fallback: ['ollama/spare'], judge: 'ollama/judge' };
  const { server, world, metered, asked } = await rig(t, models);
  const steps = { a: { text: 'Blue.' }, b: { status: 503 }, spare: { text: 'Green.' }, judge: {} };
  server.respond = ({ model }) => steps[model];
  const call = async (names) => {
    const input = { question: 'Which colour?', models: names.map((name) => `ollama/${name}`) };
    const { request } = await world.ask('Ask around', {
      steps: [{ calls: [['use_tool', { name: 'ask_models', input }]] }],
    });
    return resultsIn(request).at(-1).text;
  };
  steps.judge = { text: '{"agree":["A cool colour"],"differ":["1 says blue, 2 green"]}' };
  assert.match(
    await call(['a', 'b', 'spare']),
    /A cool colour.*1 says blue.*1: ollama\/a\nBlue.*2: ollama\/spare\nGreen.*ollama\/b\nNo answer/s,
  );
  assert.deepEqual(asked().toSorted(), ['a', 'b', 'judge', 'spare']);
  assert.equal(metered().filter(({ purpose }) => purpose === 'ask_models').length, 3);
  steps.judge = { text: 'Nonsense' };
  assert.match(await call(['a', 'spare']), /Not compared.*Blue.*Green/s);
  assert.match(await call(['a', 'b']), /only one model answered.*Blue/s);
  assert.match(await call(['a', 'unlisted']), /Choose two or more/);
});
