import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { test } from 'node:test';
import { MAIN } from '../../support/cli.ts';
import { listen, replyJson, unusedPort } from '../../support/http.ts';
import { never } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, STAFF } from '../../support/world.ts';

const RECORD = 'clients/acme/mcp/moody/record';

/** `steward start` as a process. Returns a function that sends SIGTERM and resolves with the exit status. */
async function launch(world, env = {}) {
  const child = spawn(process.execPath, [...MAIN, 'start'], {
    env: { PATH: process.env.PATH, HOME: world.home.dir, STEWARD_HOME: world.home.dir, ...world.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const { stop } = world;
  world.stop = () => {
    child.kill('SIGKILL');
    return stop();
  };
  world.log = '';
  child.stderr.on('data', (text) => (world.log += text));
  await until('the bot to connect', () => world.slack.sockets.size > 0);
  return async () => {
    child.kill('SIGTERM');
    const [status] = await once(child, 'close');
    await until('the socket to close', () => world.slack.sockets.size === 0);
    return status;
  };
}

test('/metrics gives totals that name nobody, and with a token gives them by client to its holder', async (t) => {
  const port = await unusedPort();
  const world = await createWorld(t, { env: { STEWARD_PORT: String(port) } });
  const scrape = (token?) =>
    fetch(`http://127.0.0.1:${port}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  await world.ask('confidential', {
    steps: [{ status: 529 }, { calls: [['read_file', { path: 'confidential.md' }]] }],
  });
  await world.settle();
  const open = await (await scrape()).text();
  for (const line of [
    'steward_runs_total{origin="message",state="done"} 1',
    'steward_runs_working 0',
    'steward_model_calls_total{purpose="reply",outcome="ok"} 2',
    'steward_model_calls_total{purpose="reply",outcome="passing"} 1',
    'steward_model_call_duration_seconds_bucket{le="+Inf"} 2',
    'steward_tool_calls_total{tool="read_file",outcome="failed"} 1',
    'steward_healthy{part="storage"} 1',
  ])
    assert.ok(open.split('\n').includes(line), `${line}\n${open}`);
  assert.doesNotMatch(open, /acme|globex|confidential|claude|usd/i);

  await world.stop();
  Object.assign(world.env, { STEWARD_METRICS_TOKEN: 'a-long-enough-token' });
  await world.start();
  await world.ask('hello');
  for (const refused of [await scrape(), await scrape('wrong')])
    assert.deepEqual([refused.status, await refused.text()], [401, '']);
  const named = await (await scrape('a-long-enough-token')).text();
  assert.match(named, /^steward_spend_today_usd\{client="acme"\} 0\.\d+$/m);
  assert.match(named, /^steward_model_tokens_total\{client="acme",model="claude-sonnet-5-6",kind="output"\} [1-9]/m);
});

test('traces nest runs, model calls and tools, hold no words, and are flushed at a stop', async (t) => {
  const received = [];
  const collector = await listen(({ url, headers }, response, body) => {
    received.push({ url, headers, body });
    replyJson(response, 200, {});
  });
  t.after(collector.close);
  const variables = `OTEL_EXPORTER_OTLP_ENDPOINT=${collector.url}\nOTEL_EXPORTER_OTLP_HEADERS=x-team=ops\n`;
  const world = await createWorld(t, { start: false, files: { '.env': variables } });
  let stop = await launch(world, { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' });
  const steps = [
    { calls: [['delegate', { tasks: [{ goal: 'confidential' }] }]] },
    { calls: [['read_file', { path: 'confidential.md' }]] },
    { text: 'confidential' },
  ];
  await world.ask('confidential', { steps });
  assert.equal(await stop(), 0);
  assert.deepEqual([received[0].url, received[0].headers['x-team']], ['/v1/traces', 'ops']);
  const sent = received.splice(0).map(({ body }) => String(body));
  assert.doesNotMatch(sent.join(), /confidential|answer-1|U0STAFF/);
  assert.match(sent[0], /"service.name","value":\{"stringValue":"steward"/);
  const spans = sent.flatMap((body) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const lineage = (span) =>
    span.parentSpanId
      ? `${lineage(spans.find(({ spanId }) => spanId === span.parentSpanId))} > ${span.name}`
      : span.name;
  const paths = spans.map(lineage);
  for (const one of [
    'run > chat claude-sonnet-5-6',
    'run > execute_tool delegate',
    'run > run > execute_tool read_file',
  ])
    assert.ok(paths.includes(one), `${paths}`);
  assert.equal(new Set(spans.map(({ traceId }) => traceId)).size, 1);
  assert.equal(spans.find(({ name }) => name.endsWith('read_file')).status.code, 2);

  stop = await launch(world);
  await world.ask('hello');
  await stop();
  assert.equal(received[0].headers['content-type'], 'application/x-protobuf');
  assert.ok(received.splice(0).some(({ body }) => body.includes('chat claude-sonnet-5-6')));

  stop = await launch(world, { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
  await world.ask('hello');
  assert.deepEqual([await stop(), received], [0, []]);
  assert.match(world.log, /must be http\/protobuf or http\/json.*traces are off/);
});

test('SIGTERM lets a tool finish, and parks a model call, a slow tool and a send', async (t) => {
  const server = { command: process.execPath, args: [path.resolve('test/fakes/mcp-stdio.mjs')] };
  const world = await createWorld(t, {
    start: false,
    acme: { mcp: { moody: server }, tools: { run_command: 'auto', mcp_moody_wait: 'auto' } },
  });
  const { slack, home } = world;
  const WORK = 'clients/acme/workspace';
  const command = (text) => ({ calls: [['run_command', { command: text }]] });
  let stop = await launch(world, { STEWARD_STOP_SECONDS: '600' });
  world.script(command('echo x >> began; until [ -e go ]; do sleep 0.1; done; echo finished-in-time'));
  slack.mention(STAFF, ACME, 'a job');
  await until('the command', () => home.exists(`${WORK}/began`));
  world.script({ text: ['Half a', never] });
  slack.mention(STAFF, ACME, 'a story');
  const draft = await world.sees('Half a');
  const stopped = stop();
  await until('the stop to begin', () => world.log.includes('"stopping"'));
  home.write(`${WORK}/go`, '');
  assert.equal(await stopped, 0);
  assert.doesNotMatch(world.log, /parked|"level":"error"/);

  const resume = (body) => ({
    text: JSON.stringify(body.messages.at(-1)).includes('finished-in-time') ? 'Job done' : 'A whole story',
  });
  world.script(resume, resume);
  stop = await launch(world, { STEWARD_STOP_SECONDS: '1' });
  assert.equal(await world.sees('A whole story'), draft);
  await world.sees('Job done');
  assert.equal(home.read(`${WORK}/began`), 'x\n');

  world.script(command('echo x >> paid; sleep 200'));
  slack.mention(STAFF, ACME, 'pay');
  await until('the slow command', () => home.exists(`${WORK}/paid`));
  world.script({ calls: [['use_tool', { name: 'mcp_moody_wait', input: {} }]] });
  slack.mention(STAFF, ACME, 'wait');
  await until('the slow server', () => home.exists(RECORD) && home.read(RECORD).includes('wait'));
  slack.stall = ({ method }) => method === 'chat.postMessage';
  await world.ask('one more');
  assert.equal(await stop(), 0);
  assert.match(world.log, /"tools":2,"sends":[1-9].*parked for the next start.*"stopped"/s);

  slack.stall = undefined;
  await launch(world);
  await until('a card for each', () => world.shown('may have taken effect').length === 2);
  await world.settle();
  assert.deepEqual([home.read(`${WORK}/paid`), world.shown('answer-1.').length], ['x\n', 1]);
});
