import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { toolFindings } from '../../../src/cli/tool-checks.ts';
import { inspectSettings } from '../../../src/core/cli/settings.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../src/core/util/clock.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { eraseProviderMemory } from '../../../src/features/memory-providers/erase-client.ts';
import { allSpaces, spacesInUse } from '../../../src/features/memory-providers/spaces.ts';
import { eraseClient } from '../../../src/features/retention/erase-client.ts';
import { startMemoryProvider } from '../../fakes/memory-providers.ts';
import { plainFeatures } from '../../support/features.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { createWorld, GLOBEX, LEAD, resultsIn, SHARED, STAFF, textIn } from '../../support/world.ts';
import { command, filesWith, reply } from '../memory/chat.ts';

const KEYS = ['acme-key-0123456789', 'globex-key-0123456789'];
const log = createLog('error');

const requested = [];
const realFetch = fetch;
globalThis.fetch = (address, options) => {
  const { hostname } = new URL(address instanceof Request ? address.url : address);
  requested.push(hostname);
  return hostname === '127.0.0.1' ? realFetch(address, options) : Promise.reject(new Error('not on loopback'));
};

const worldWith = (t, memory_provider, files = {}) =>
  createWorld(t, {
    acme: { memory_provider },
    files: {
      'clients/globex/client.yaml': JSON.stringify({ channels: [`slack:${GLOBEX}`], memory_provider }),
      ...files,
    },
  });

async function setUp(t, kind) {
  const fake = await startMemoryProvider(kind, KEYS);
  fake.reword = (text) => text.replace(/.*never eats meat.*/, 'Marta keeps a vegetarian table');
  const [acme, globex] = KEYS.map((key) => `${kind.toUpperCase()}_API_KEY=${key}\n`);
  const keys = { 'clients/acme/.env': acme, 'clients/globex/.env': globex };
  const world = await worldWith(t, { kind, url: fake.url, wait_seconds: 10 }, keys);
  t.after(async () => {
    await fake.close();
    assert.deepEqual(fake.refused, []);
    assert.deepEqual([...new Set(requested)], ['127.0.0.1'], 'an SDK called home');
  });
  return { fake, world };
}

/** Lets time pass until the probe holds. It waits for a request in hand, whose deadline is on the same clock. */
async function inTime(world, what, probe, step = 10 * SECOND) {
  await until(what, async () => {
    if (probe()) return true;
    world.clock.advance(step);
    await world.settle();
  });
}

const sent = (world, id, count) =>
  inTime(
    world,
    `${count} spaces`,
    () => spacesInUse(world.client(id)).filter(({ sentRow }) => sentRow).length >= count,
  );

async function recalled(world, query, where = {}) {
  const { request } = await world.ask('hi', { ...where, steps: [{ calls: [['recall', { query }]] }] });
  return resultsIn(request).at(-1).text;
}

async function forget(world, words) {
  const card = await command(world, `!forget ${words}`);
  const offer = card.text;
  world.slack.press(STAFF, card, 'Erase');
  await until('the erasure', () => card.text.includes('Erased'));
  return { offer, outcome: card.text };
}

for (const kind of ['mem0', 'honcho', 'letta'])
  test(`${kind} keeps clients and audiences apart, and forgets what it reworded though it was down`, async (t) => {
    const { fake, world } = await setUp(t, kind);
    fake.ignoresFilters = true;
    await world.ask('Marta never eats meat');
    await world.ask('The launch is in Oslo');
    await world.ask('My key is sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789');
    await world.ask('Marta is leaving soon', { channel: LEAD });
    await world.ask('Marta signs invoices', { channel: SHARED });
    await world.ask('Marta of Globex likes golf', { channel: GLOBEX });
    await sent(world, 'acme', 3);
    await sent(world, 'globex', 1);
    await inTime(world, 'the launch', () => fake.holding('Oslo').length);
    assert.deepEqual([fake.holding('Oslo')[0].key, fake.holding('golf')[0].key], KEYS);
    assert.doesNotMatch(fake.requests.join(), /sk-ant|answer-\d/);

    const opening = textIn((await world.ask('Book lunch with Marta')).request);
    assert.match(opening, /<outside>[^<]*vegetarian[^<]*<\/outside>/);
    assert.doesNotMatch(opening, /leaving|golf/);
    assert.match(await recalled(world, 'vegetarian', { channel: LEAD }), /<outside>[^<]*vegetarian table/);
    assert.doesNotMatch(await recalled(world, 'Marta', { channel: SHARED }), /vegetarian|leaving|golf/);
    assert.match(await reply(world, '!recall vegetarian'), /outside text: Marta keeps a vegetarian table/);

    fake.state = 'down';
    const { offer, outcome } = await forget(world, 'eats meat');
    assert.match(offer, /could not be searched/);
    assert.match(outcome, /Still pending/);
    await inTime(world, 'word of the delay', () => world.shown('has not confirmed').length, MINUTE);
    assert.deepEqual(filesWith(world, 'keeps a vegetarian'), []);
    assert.doesNotMatch(world.log, /eats meat|Oslo/);
    await world.stop();
    fake.state = 'up';
    await world.start();
    await inTime(world, 'word of the deletion', () => world.shown('has confirmed').length, MINUTE);
    await inTime(world, 'the new copy', () => fake.holding('Oslo').length);
    assert.deepEqual([...fake.holding('vegetarian table'), ...fake.holding('meat')], []);
    assert.equal(fake.holding('leaving').length, 1);

    fake.state = 'down';
    const { registry } = world.bot.owner;
    await assert.rejects(eraseClient(registry, 'acme', true), /still holds this client's memory: HTTP 503.*--force/s);
    assert.match((await eraseClient(registry, 'globex', true, true)).join(), /It is under: steward-globex-team-/);
    // Now, since a retry that is on its way may delete Globex's once the provider is up.
    assert.deepEqual(new Set(fake.memories.map(({ key }) => key)), new Set(KEYS));
    fake.state = 'up';
    await eraseClient(registry, 'acme', true);
    assert.ok(fake.memories.every(({ key }) => key !== KEYS[0]));
    await world.settle();
    assert.equal(fs.existsSync(world.home.path('clients/acme')), false);
  });

test('a silent provider holds up no reply, and what it missed is sent later', async (t) => {
  const { fake, world } = await setUp(t, 'mem0');
  await reply(world, '!remember The launch is in Oslo');
  await sent(world, 'acme', 1);
  fake.state = 'silent';
  const searches = () => fake.requests.filter((line) => line.includes('/search/')).length;
  const asking = world.ask('The venue is the opera house');
  await until('the search', searches);
  world.clock.advance(10 * SECOND);
  await asking;
  await world.ask('And another thing');
  assert.equal(searches(), 1, 'a provider that has just failed was waited for again');

  await inTime(world, 'a write', () => fake.requests.some((line) => /add.*opera/.test(line)));
  fake.state = 'up';
  await inTime(world, 'the retry', () => fake.holding('opera').length, MINUTE);
  assert.equal(fake.holding('Oslo').length, 1);
});

test('words that only the provider holds can be forgotten, also at a provider that the client has left', async (t) => {
  const { fake, world } = await setUp(t, 'mem0');
  await world.ask('Marta never eats meat');
  await sent(world, 'acme', 1);
  await world.ask('The launch is in Oslo');
  await inTime(world, 'the launch', () => fake.holding('Oslo').length);
  const [{ space }] = fake.memories;

  fake.deletesLate = true;
  assert.match((await forget(world, 'vegetarian')).offer, /Marta keeps a vegetarian table/);
  await until('a failed deletion', () => world.log.includes('still deleting'));
  assert.deepEqual(world.shown('has confirmed'), []);
  assert.match(await reply(world, '!forget vegetarian'), /Nothing that you can erase[^$]*Still pending/);
  fake.deletesLate = false;
  await inTime(world, 'the new copy', () => world.shown('has confirmed').length && fake.holding('Oslo').length);
  assert.deepEqual(fake.holding('vegetarian'), []);
  fake.memories.push({ space, text: 'a write that landed late' });
  await inTime(world, 'the second deletion', () => !fake.holding('landed late').length, HOUR);

  const file = world.home.path('clients/acme/client.yaml');
  const { memory_provider: _, ...rest } = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(file, JSON.stringify(rest));
  await inTime(world, 'the new settings', () => !world.client().settings.memory_provider);
  assert.match((await forget(world, 'Oslo')).outcome, /Still pending: deleting the copy at Mem0/);
  await inTime(world, 'nothing to be left', () => allSpaces(world.client()).length === 0, HOUR);
  assert.deepEqual(fake.memories, []);
});

test('messages that have expired here leave the provider too, and another install shares no space', async (t) => {
  const { fake, world } = await setUp(t, 'letta');
  await world.ask('The launch is in Oslo');
  await sent(world, 'acme', 1);
  const client = world.client();
  const [{ firstMessage }] = spacesInUse(client);
  assert.deepEqual(
    spacesInUse({
      db: client.db,
      settings: client.settings,
      stableId: client.stableId,
      folder: '/copy/clients/acme',
    } as any),
    [],
  );
  client.commit(() => world.bot.owner.search.expire(client, [firstMessage]));
  world.clock.advance(31 * DAY);
  await world.ask('The venue is the opera house');
  await inTime(world, 'the new copy', () => fake.holding('opera').length && !fake.holding('Oslo').length);
});

test("the MCP project's memory server, whose search knows no spaces, is a provider", async (t) => {
  const graph = scratch().path('graph.jsonl');
  const held = () => (fs.existsSync(graph) ? fs.readFileSync(graph, 'utf8') : '');
  const program = path.resolve('node_modules/@modelcontextprotocol/server-memory/dist/index.js');
  const entity = { name: '{space}', entityType: 'memory', observations: [] };
  const world = await worldWith(t, {
    kind: 'mcp',
    wait_seconds: 10,
    server: { command: process.execPath, args: [program], env: { MEMORY_FILE_PATH: graph } },
    create: { tool: 'create_entities', arguments: { entities: [entity] } },
    add: { tool: 'add_observations', arguments: { observations: [{ entityName: '{space}', contents: ['{text}'] }] } },
    search: { tool: 'search_nodes', arguments: { query: '{query}' } },
    erase: { tool: 'delete_entities', arguments: { entityNames: ['{space}'] } },
  });
  const store = async (text, where) => {
    await world.ask(text, where);
    world.clock.advance(10 * SECOND);
    await until(text, () => held().includes(text));
  };
  await store('Marta never eats meat', {});
  await store('The launch is in Oslo', {});
  await store('Marta is leaving soon', { channel: LEAD });
  await store('Marta of Globex likes golf', { channel: GLOBEX });
  const { request } = await world.ask('Marta');
  assert.match(textIn(request), /<outside>[^<]*MCP recalls: [^<]*never eats meat/);
  assert.doesNotMatch(JSON.stringify(request), /leaving soon|golf|search_nodes/);

  await forget(world, 'eats meat');
  await world.sees('MCP has confirmed');
  await until('the new copy', () => held().includes('Oslo'));
  assert.doesNotMatch(held(), /meat/);
  await eraseProviderMemory(world.client(), log);
  assert.match(held(), /golf/);
  assert.doesNotMatch(held(), /acme/);
});

test('doctor names a missing key, a refused key and a mistake in the settings', async (t) => {
  const fakes = await Promise.all(['mem0', 'honcho', 'letta'].map((kind) => startMemoryProvider(kind, KEYS)));
  for (const fake of fakes) t.after(fake.close);
  const [mem0, honcho, letta] = fakes.map(({ url }) => url);
  const chosen = (id, written) => ({ [`clients/${id}/client.yaml`]: `memory_provider: { ${written} }\n` });
  const home = scratch({
    'steward.yaml': 'shared_variables: [GOOD, BAD]',
    ...chosen('a', `kind: mem0, url: "${mem0}", key_variable: GOOD`),
    ...chosen('b', `kind: honcho, url: "${honcho}", key_variable: GOOD`),
    ...chosen('c', `kind: letta, url: "${letta}", key_variable: GOOD`),
    ...chosen('d', `kind: mem0, url: "${mem0}"`),
    ...chosen('e', `kind: mem0, url: "${mem0}", key_variable: BAD`),
    ...chosen('f', 'kind: mcp, server: { command: x }'),
    ...chosen('g', 'kind: mcp, erase: { tool: delete_all }'),
    ...chosen('h', 'kind: mem0, key_variable: m0-secret'),
  });
  const { settings, problems } = inspectSettings({ home: home.dir, features: plainFeatures() });
  assert.match(
    problems.map(({ message }) => message).join('\n'),
    /needs add, search, erase.*erase needs a tool, and arguments that hold "\{space\}".*not the key itself/s,
  );
  const findings = await toolFindings(
    { home: home.dir, features: plainFeatures() } as any,
    { GOOD: KEYS[0], BAD: 'wrong-key' },
    settings,
  );
  assert.deepEqual(
    findings.filter(({ subject }) => subject.startsWith('Memory provider')).map(({ detail }) => detail),
    [
      'Mem0 answers',
      'Honcho answers',
      'Letta answers',
      'Mem0 cannot be used: Set MEM0_API_KEY in clients/d/.env.',
      'Mem0 cannot be used: It refused the key.',
    ],
  );
});
