// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration writes variables this way

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { builtInPlatforms } from '../../../src/app.ts';
import { TEAM_SCOPE } from '../../../src/core/chat/audience.ts';
import { readVariables } from '../../../src/core/config/environment.ts';
import { isMcpToolName } from '../../../src/core/config/mcp.ts';
import { describeProblem } from '../../../src/core/config/settings.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { MINUTE, SECOND } from '../../../src/core/util/clock.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { cleanSchema, toolName } from '../../../src/features/mcp/listing.ts';
import { logIn } from '../../../src/features/mcp/login.ts';
import { mcpMessages } from '../../../src/features/mcp/messages.ts';
import { resolveServer } from '../../../src/features/mcp/server.ts';
import { mcpTools } from '../../../src/features/mcp/tools.ts';
import { startMcp } from '../../fakes/mcp-http.ts';
import { startModernMcp } from '../../fakes/mcp-modern.ts';
import { testClock } from '../../support/clock.ts';
import { running } from '../../support/processes.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, SHARED, STAFF } from '../../support/world.ts';

const node = (file, ...args) => ({ command: process.execPath, args: [path.resolve(file), ...args] });
const reference = (name, ...args) => node(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, ...args);
const moody = (...args) => node('test/fakes/mcp-stdio.mjs', ...args);

function setUp(t, mcp, files = {}) {
  const home = scratch({ 'clients/acme/client.yaml': '', 'clients/globex/client.yaml': '', ...files });
  const configure = (servers, more = {}) => home.write('steward.yaml', JSON.stringify({ mcp: servers, ...more }));
  configure(mcp);
  const clock = testClock();
  const family = mcpTools({ clock, log: createLog('silent') });
  t.after(() => family.close());
  const source = new SettingsSource(home.dir, { platforms: builtInPlatforms, toolNames: [] });
  const client = (id = 'acme'): any => ({
    id,
    folder: home.path(`clients/${id}`),
    settings: source.reload().clients.get(id),
    variable: (name) => readVariables(home.path(`clients/${id}/.env`))[name],
  });
  const tools = (id?) => family.discoverTools(client(id));
  const tool = async (name, id?) => (await tools(id)).find((one) => one.name === `mcp_${name}`);
  const call = async (name, input = {}, { id = 'acme', signal = new AbortController().signal } = {}) =>
    (await tool(name, id)).run(input, { client: client(id), scope: TEAM_SCOPE, signal } as any);
  const finding = async (id?) =>
    (await family.toolFindings(client(id)))
      .map(({ level, detail, fix = '' }) => `${level} ${detail} ${fix}`)
      .join('\n');
  const record = (name) => {
    const file = `clients/acme/mcp/${name}/record`;
    return home.exists(file) ? home.read(file).trim().split('\n') : [];
  };
  const starts = (name) => record(name).flatMap((line) => /^start (\S+)/.exec(line)?.[1] ?? []);
  return { home, clock, family, configure, client, tools, tool, call, finding, record, starts };
}

test('bad settings are named by file and line', () => {
  const lines = [
    'mcp:',
    '  My_Server: {command: x}',
    '  a: {args: [x]}',
    '  b: {command: x, url: "https://b.example"}',
  ];
  lines.push('  c: {url: "https://u:hunter22@c.example"}', '  d: {comand: x}', '  e: {command: x, args: ["${A"]}');
  lines.push('tools: {mcp_a_echo: auto, mcp_a: auto}');
  const home = scratch({ 'steward.yaml': lines.join('\n') });
  const problems = new SettingsSource(home.dir, { platforms: builtInPlatforms, toolNames: [] })
    .problems()
    .map(describeProblem);
  const expected = [/:2: .*cannot name/, /:3: .*needs a command/, /:4: .*cannot have command/, /:5: .*no password/];
  expected.push(/:6: .*mean "command"/, /:7: .*broken variable/, /:8: Unknown tool "mcp_a"/);
  assert.equal(problems.length, expected.length);
  for (const [index, pattern] of expected.entries()) assert.match(problems[index], pattern);
  assert.doesNotMatch(problems.join(), /hunter22/);
});

test("a client turns off, adjusts or replaces the install's servers", async (t) => {
  const remote = { url: 'http://127.0.0.1/one', headers: { Authorization: 'ours' } };
  const own = 'mcp:\n  a: off\n  b: {policy: auto}\n  c: {url: "http://127.0.0.1/two"}';
  const { client, finding } = setUp(
    t,
    { a: remote, b: remote, c: remote },
    {
      'clients/acme/client.yaml': own,
      'clients/globex/client.yaml': 'language: zh\nmcp: {a: off, b: off, c: off, d: {shared: yes}}',
    },
  );
  const expected = {
    a: { ...remote, enabled: false },
    b: { ...remote, policy: 'auto' },
    c: { url: 'http://127.0.0.1/two' },
  };
  assert.deepEqual(client().settings.mcp, expected);
  assert.match(await finding('globex'), /^problem 它没有 command 或 url/);
});

test('names are valid and distinct, and schemas are standard and bounded', () => {
  const name = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string().map((end) => 'x'.repeat(70) + end),
  );
  fc.assert(
    fc.property(
      name,
      name,
      (a, b) => isMcpToolName(toolName('s', a)) && (a === b) === (toolName('s', a) === toolName('s', b)),
    ),
    { seed: 5 },
  );
  const properties = { nullable: { type: 'string', nullable: true, 'x-order': 1 } };
  assert.deepEqual(
    cleanSchema({ $schema: 'x', oneOf: [{ properties, required: ['nullable'] }], allOf: [{ required: ['b'] }] }),
    {
      type: 'object',
      properties: { nullable: { type: ['string', 'null'] } },
      required: ['b'],
    },
  );
  const huge = cleanSchema({
    properties: { a: { type: 'object', properties: { b: { enum: Array(9000).fill('word') } } } },
  });
  assert.deepEqual(huge.properties, { a: { type: 'object', properties: { b: {} } } });
});

test('the reference server: filters, hints, each kind of result, and what it sees of the environment', async (t) => {
  const server = { ...reference('everything', 'stdio'), env: { PLACE: '${CITY} $${x}', API_KEY: '${PLAIN}' } };
  const { home, tools, call, finding, configure } = setUp(
    t,
    { all: { ...server, include: ['echo', 'get-*'], exclude: ['*-sum'] } },
    { 'clients/acme/.env': 'CITY=Lyon\nPLAIN=opensesame1\nOTHER=1' },
  );
  const listed = await until('its tools', async () => ((await tools()).length ? tools() : undefined));
  assert.ok(listed.every(({ name }) => /^mcp_all_(echo|get-(?!sum))/.test(name)));
  assert.ok(
    listed.every(
      (one) => one.policy === 'ask' && one.effect === 'once' && one.teamOnly && one.deferred && !one.schema.$schema,
    ),
  );
  assert.deepEqual(await call('all_echo', { message: '你好' }), { text: 'Echo: 你好', untrusted: true });
  const { PATH: _, PWD: __, ...env } = JSON.parse((await call('all_get-env')).text);
  assert.deepEqual(env, { HOME: home.path('clients/acme/mcp/all'), PLACE: 'Lyon ${x}', API_KEY: '[redacted]' });
  assert.equal((await call('all_get-tiny-image')).images.length, 1);
  assert.equal((await call('all_get-structured-content', { location: 'Chicago' })).text.match(/humidity/g).length, 1);
  assert.match((await call('all_get-resource-links', { count: 1 })).text, /\[Link: .*demo:/);
  assert.match((await call('all_get-resource-reference', { resourceType: 'Blob' })).text, /\[demo:.*\]\nResource 1/);
  const refused = await call('all_echo');
  assert.ok(refused.failed && refused.untrusted && refused.text.startsWith('The tool reported an error'));
  assert.deepEqual(await tools('globex'), []);
  assert.match(await finding('globex'), /Not set: CITY, PLAIN.*clients\/globex\/\.env/);
  configure({ all: { ...server, exclude: ['ecko'] } }, { tools: { mcp_all_eco: 'forbid' } });
  assert.match(await finding(), /^warning .*ecko, mcp_all_eco/);
});

test('each client has its own process, which ends when idle, changed or removed', async (t) => {
  const { clock, call, tool, tools, client, configure, starts, finding, family } = setUp(t, { m: moody() });
  assert.match(await finding(), /^ok 10 tools/);
  await until('a check to leave nothing running', () => !running(starts('m')[0]));
  const pid = async (id?) => (await call('m_pid', {}, { id })).text;
  const [first, other, forked] = [await pid(), await pid('globex'), (await call('m_fork')).text];
  assert.notEqual(first, other);
  assert.equal(await pid(), first);
  assert.ok(running(first) && running(forked));
  assert.equal((await call(toolName('m', 'a.b').slice(4))).text, 'a.b');
  await call('m_grow');
  assert.ok(await tool('m_fresh'));

  const target = async () => (await tool('m_pid')).target({}, { client: client() } as any);
  const approved = await target();
  configure({ m: { ...moody(), timeout_seconds: 9 } });
  assert.deepEqual([await target(), await pid()], [approved, first]);
  configure({ m: moody('changed') });
  assert.notEqual(await target(), approved);
  const second = await pid();
  await until('the old processes to end', () => !running(first) && !running(forked));
  clock.advance(11 * MINUTE);
  await until('idle ones to end', () => !running(second) && !running(other));
  const [third, last] = [await pid(), await pid('globex')];
  configure({});
  assert.deepEqual(await tools(), []);
  await family.close();
  await until('the rest to end', () => !running(third) && !running(last));
});

test('a dead server is restarted with backoff, says why, and its call is not repeated', async (t) => {
  const servers = { m: { ...moody(), env: { DSN: '${DSN}' } }, well: moody(), absent: { command: 'no-such-program' } };
  const { home, clock, call, tool, finding, record, starts } = setUp(t, servers, {
    'clients/acme/.env': 'DSN=db-word-42',
  });
  await assert.rejects(call('m_die'), /failed during the call.*may have taken effect/);
  await call('m_pid');
  assert.equal(record('m').filter((line) => line === 'die').length, 1);
  const refused = await call('m_refuse');
  assert.ok(refused.untrusted && refused.text.length <= 30_000 && refused.text.includes('no no'));
  home.write('clients/acme/mcp/m/broken', '');
  await assert.rejects(call('m_flood'), /failed during the call/);
  assert.equal(await tool('m_pid'), undefined);
  assert.match(
    await finding(),
    /exited \(3\).*database with \$\{DSN\} It runs in a sandbox.*\nok .*\nproblem .*"no-such-program" was not found/,
  );
  assert.ok(await call('well_pid'));
  assert.equal(starts('m').length, 3);
  fs.rmSync(home.path('clients/acme/mcp/m/broken'));
  clock.advance(MINUTE);
  assert.ok(await call('m_pid'));
});

test('a hanging server costs a short wait, and Stop or the time limit cancels a call', async (t) => {
  const { clock, tools, call, finding, record, starts, configure } = setUp(t, { m: moody() });
  await tools();
  configure({ m: moody(), slow: moody('hang') });
  const waiting = tools();
  await until('its start', () => starts('slow').length);
  clock.advance(10 * SECOND);
  assert.equal((await waiting).length, 10);
  assert.match(await finding(), /warning It has not answered yet/);
  clock.advance(2 * MINUTE);
  await until('it to be ended', () => !running(starts('slow')[0]));
  assert.match(await finding(), /problem It did not answer/);
  configure({ m: moody() });

  const stop = new AbortController();
  const stopped = assert.rejects(call('m_wait', {}, { signal: stop.signal }), /stopped/);
  await until('the call', () => record('m').includes('wait'));
  stop.abort();
  await stopped;
  await until('the server to be told', () => record('m').includes('cancelled'));
  const late = assert.rejects(call('m_freeze'), /no answer in 120 s/);
  await until('the call', () => record('m').includes('freeze'));
  clock.advance(2 * MINUTE);
  await late;
  clock.advance(5 * SECOND);
  await until('the frozen one to be ended', () => !running(starts('m')[0]));
  assert.equal((await call('m_pid')).text, starts('m')[1]);
});

test('Streamable HTTP: headers, a forgotten session, and a server that goes during a call', async (t) => {
  const remote = await startMcp(t);
  remote.access.add('acme-pass');
  const headers = { Authorization: 'Bearer ${PASS}', 'X-Team': '${TEAM}' };
  const { call, finding } = setUp(
    t,
    { n: { url: remote.url, headers } },
    {
      'clients/acme/.env': 'PASS=acme-pass\nTEAM=acme-team',
      'clients/globex/.env': 'PASS=wrong-pass\nTEAM=b',
    },
  );
  assert.equal((await call('n_whoami')).text, 'acme-team Bearer [redacted]');
  assert.match(await finding('globex'), /refused the Authorization header/);
  remote.sessions.clear();
  await call('n_whoami');
  const cut = assert.rejects(call('n_wait'), /failed during the call/);
  await until('the call', () => remote.calls.includes('wait'));
  remote.stop();
  await cut;
  assert.deepEqual(remote.calls, ['whoami', 'whoami', 'wait']);
  assert.match(await finding(), /problem The connection failed.*ECONNREFUSED/);
});

function steward(t, home, ...args) {
  const env = { PATH: process.env.PATH, STEWARD_HOME: home.dir };
  const child = spawn(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', 'mcp', ...args], { env });
  t.after(() => child.kill());
  const run = { out: '', err: '', stdin: child.stdin, status: once(child, 'close').then(([status]) => status) };
  for (const name of ['out', 'err']) {
    child[`std${name}`].on('data', (text) => {
      run[name] += text;
    });
  }
  return run;
}

test('OAuth: a pasted login at the command line, refresh, and logout', async (t) => {
  const remote = await startMcp(t);
  const server = { url: remote.url, headers: { 'X-Team': 'ours' } };
  const { home, call, tools, finding, configure } = setUp(t, { n: server });
  assert.match(await finding(), /steward mcp login n --client acme/);
  const login = steward(t, home, 'login', 'n', '--client', 'acme');
  await until('the address', () => login.out.endsWith('\n'));
  const back = (await fetch(login.out.trim(), { redirect: 'manual' })).headers.get('location');
  login.stdin.write(`${back.replace('state=', 'state=old')}\n${back}\n`);
  assert.equal(await login.status, 0, login.err);
  assert.match(login.err, /not from this login.*\nLogged in/);
  assert.equal(fs.statSync(home.path('clients/acme/mcp/n.login.json')).mode & 0o777, 0o600);
  assert.equal((await call('n_whoami')).text, 'ours Bearer [redacted]');
  assert.deepEqual(await tools('globex'), []);

  remote.access.clear();
  await Promise.all([call('n_whoami'), call('n_whoami')]);
  assert.equal(remote.refreshes, 1);
  assert.ok(!remote.authHeaders.includes('x-team'));
  configure({ n: { url: `${remote.url}?elsewhere` } });
  assert.match(await finding(), /needs a login/);
  configure({ n: server });
  await call('n_whoami');
  assert.equal(await steward(t, home, 'logout', 'n', '--client', 'acme').status, 0);
  assert.match(await finding(), /needs a login/);
});

test('OAuth: a configured client, the loopback redirect, a refusal, and a spent refresh token', async (t) => {
  const remote = await startMcp(t, { registers: false });
  remote.clients.set('ours', undefined);
  const { clock, client, call, finding, configure } = setUp(t, { n: { url: remote.url } });
  const attempt = (context) =>
    logIn(resolveServer(client(), 'n'), {
      messages: mcpMessages.en,
      clock,
      show: (address) => setImmediate(() => context(address).catch(() => {})),
      tell: assert.fail,
      pasted: (async function* () {})(),
    });
  await assert.rejects(attempt(fetch), /set oauth.client_id/);
  configure({ n: { url: remote.url, oauth: { client_id: 'ours' } } });
  await attempt(fetch);
  const deny = (address) => {
    const query = new URL(address).searchParams;
    return fetch(`${query.get('redirect_uri')}?error=access_denied&state=${query.get('state')}`);
  };
  await assert.rejects(attempt(deny), /login failed: access_denied/);
  assert.ok(await call('n_whoami'));
  remote.access.clear();
  remote.refresh.clear();
  await assert.rejects(call('n_whoami'), /Not run/);
  assert.match(await finding(), /needs a login/);
});

test('through the bot: found, approved and run on the reference file server', async (t) => {
  const files = { ...reference('filesystem', '.'), cwd: 'drive' };
  const world = await createWorld(t, {
    settings: { mcp: { files }, tools: { mcp_files_read_text_file: 'auto' } },
    files: { 'clients/acme/drive/brief.txt': 'Launch in June' },
  });
  const use = (name, input) => ({ calls: [['use_tool', { name: `mcp_files_${name}`, input }]] });
  const read = use('read_text_file', { path: 'brief.txt' });
  await world.ask('hello');
  assert.ok(!world.home.exists('clients/acme/mcp'));
  const find = { calls: [['find_tool', { query: 'mcp_files_write_file' }]] };
  // On a busy machine the server may start more slowly than a conversation waits.
  const found = await until('the server', async () => {
    const asked = await world.ask('look', { steps: [find, read] });
    return resultsIn(asked.request)[0].text.includes('Call these') && asked;
  });
  assert.match(resultsIn(found.request)[0].text, /"required":\["path","content"\]/);
  assert.match(resultsIn(found.request)[1].text, /Launch in June/);
  assert.deepEqual(found.request.tools, world.requests()[0].tools);
  const outside = await world.ask('look', { channel: SHARED, steps: [read] });
  assert.match(resultsIn(outside.request)[0].text, /forbidden/);

  const write = async (name, meanwhile = () => {}) => {
    world.script(use('write_file', { path: name, content: 'hi' }), { text: `after ${name}` });
    world.slack.mention(STAFF, ACME, 'write');
    const card = await world.card(name);
    assert.ok(!world.home.exists(`clients/acme/drive/${name}`));
    meanwhile();
    world.slack.press(LEAD, card, 'Approve');
    await world.sees(`after ${name}`);
  };
  await write('one.txt');
  assert.equal(world.home.read('clients/acme/drive/one.txt'), 'hi');
  const changed = { ...JSON.parse(world.home.read('steward.yaml')), mcp: { files: { ...files, cwd: 'mcp' } } };
  await write('two.txt', () => world.home.write('steward.yaml', JSON.stringify(changed)));
  assert.match(resultsIn(world.requests().at(-1))[0].text, /target changed/);
  world.slack.mention(STAFF, ACME, '!tools');
  await world.sees('MCP files (acme)');
});

const by = (key) => ({ type: 'object', properties: { [key]: { type: 'string' } }, required: [key] });

test('an odd tool costs at most itself, is made usable where it can be, and is named', async (t) => {
  const listed = [
    { name: 'count', inputSchema: { type: 'object' } },
    { name: 'choice', inputSchema: { oneOf: [by('email'), { $ref: '#/$defs/phone' }], $defs: { phone: by('phone') } } },
    { name: 'ref', inputSchema: { $ref: '#/definitions/a', definitions: { a: by('id') } } },
    { name: 'loop', inputSchema: { $ref: '#' } },
    { name: 'output', description: 7, inputSchema: by('id'), outputSchema: { type: 'nonsense', $ref: 3 } },
    { name: 'bare' },
    { name: 'text', inputSchema: JSON.stringify(by('id')) },
    { name: 'types', inputSchema: { type: 'object', properties: { a: { type: 'int' }, b: 5 }, required: 'a' } },
    { name: `查找 ${'x'.repeat(200)}`, inputSchema: { type: 'object' } },
    { name: 'list', inputSchema: { type: 'array' } },
    'not a tool',
    null,
  ];
  const { tools, call, finding, starts } = setUp(
    t,
    { crm: moody('odd') },
    { 'clients/acme/mcp/crm/tools.json': JSON.stringify(listed) },
  );
  const found = await tools();
  assert.deepEqual(
    found.map(({ schema }) => Object.keys(schema.properties).join()),
    ['', 'email,phone', 'id', '', 'id', '', 'id', 'a,b', ''],
  );
  for (const { name, schema } of found) {
    assert.match(name, /^[\w-]{1,64}$/);
    assert.equal(schema.type, 'object');
    assert.ok(!schema.oneOf && !schema.$ref);
    assert.equal((await call(name.slice(4), { id: 'a' })).text, '{"id":"a"}');
  }
  const said = await finding();
  assert.match(said, /^warning 9 tools\. list is left out.* #11 .* #12 .* choice has an unusual schema/);
  assert.match(said, /查找 x+… is called mcp_crm_/);
  assert.equal(starts('crm').length, 1);
});

test('a server that speaks only 2026-07-28 connects over stdio, with one start, and over HTTP', async (t) => {
  const { url } = await startModernMcp(t, [{ name: 'find', inputSchema: { oneOf: [by('email')] } }, 7]);
  const args = ['--import', import.meta.resolve('tsx'), path.resolve('test/fakes/mcp-modern.ts')];
  const { call, finding, starts } = setUp(t, { local: { command: process.execPath, args }, remote: { url } });
  for (const server of ['local', 'remote', 'local', 'remote'])
    assert.equal((await call(`${server}_count`, { region: 'eu' })).text, '17 in eu');
  assert.match(await finding(), /^ok 1 tool\. \nwarning 2 tools\. Entry #3 .* find has an unusual schema/);
  assert.equal(starts('local').length, 1);
});

test('through the bot: a subagent gets an odd schema as text, and empty arguments do not reach the server', async (t) => {
  const properties = { 'filter[name]': { type: 'string' }, offset: { type: 'integer' }, cursor: { type: 'string' } };
  const world = await createWorld(t, {
    settings: { mcp: { crm: moody('odd') }, tools: { mcp_crm_find: 'auto' } },
    files: { 'clients/acme/mcp/crm/tools.json': JSON.stringify([{ name: 'find', inputSchema: { properties } }]) },
  });
  await until('the server', async () => {
    const { request } = await world.ask('look', { steps: [{ calls: [['find_tool', { query: 'mcp_crm_find' }]] }] });
    return resultsIn(request)[0].text.includes('mcp_crm_find');
  });
  await world.ask('look', {
    steps: [
      { calls: [['delegate', { tasks: [{ goal: 'Find Acme', tools: ['mcp_crm_find'], specialist: null }] }]] },
      { calls: [['mcp_crm_find', { 'filter[name]': 'Acme', offset: 0, cursor: '' }]] },
      { text: 'Found.' },
    ],
  });
  const child = world.model.requests.map(({ body }) => body).at(-2);
  const offered = child.tools.find(({ name }) => name === 'mcp_crm_find');
  assert.deepEqual(offered.input_schema.properties, {});
  assert.match(offered.description, /filter\[name\]/);
  assert.match(resultsIn(child)[0].text, /\{"filter\[name\]":"Acme","offset":0\}.*Not sent, because empty: cursor/s);
});
