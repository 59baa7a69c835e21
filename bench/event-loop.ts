// Sends the built bot every kind of input at ten times its usual size, and reports the event loop's longest stall.
// Usage: npm run bench:event-loop [-- PATTERN], which picks inputs by "group: input". Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { answerRequest } from '../src/cli/owner.ts';
import { addHistory } from '../src/core/store/history.ts';
import { addFiring } from '../src/features/schedules/firings.ts';
import { allSchedules } from '../src/features/schedules/schedules.ts';
import { copyBuild } from '../test/faults/built.ts';
import { planner } from '../test/features/schedules/planner.ts';
import { listen, unusedPort } from '../test/support/http.ts';
import { until } from '../test/support/wait.ts';
import { ACME, LEAD, OPERATOR, textIn } from '../test/support/world.ts';
import { INPUTS } from './event-loop/inputs.ts';

const LIMIT_MS = 100;
const FIRINGS = 1000;
const ROWS = 100_000;
const HISTORY = 'Rows of history';
const BURST = `Schedules: ${FIRINGS} due at once`;
const wanted = new RegExp(process.argv[2] ?? '', 'i');

let page = { type: '', body: '' };
const site = await listen((_, response) => response.writeHead(200, { 'content-type': page.type }).end(page.body));
const port = await unusedPort();
const cleanups = [site.close];
const operators = Array.from({ length: 20 }, (_, i) => `${OPERATOR}${i || ''}`);
const { world, add } = await planner(
  { after: (cleanup) => cleanups.push(cleanup) },
  {
    settings: {
      operators: operators.map((id) => `slack:${id}`),
      web: { searxng_url: site.url, allow_private: [`127.0.0.1:${site.port}`] },
    },
    acme: { budget: { daily_usd: 100_000 }, tools: { fetch_url: 'auto' } },
    env: { STEWARD_PORT: String(port), ...(process.env.REDIS_URL && { REDIS_URL: process.env.REDIS_URL }) },
  },
);
const { slack, telegram, model, home } = world;

async function createWebhook() {
  const input = { name: 'Triage', prompt: 'Triage the event.', sender: 'github' };
  world.script({ calls: [['use_tool', { name: 'create_webhook', input }]] }, { text: 'Made.' });
  slack.mention(LEAD, ACME, 'make a webhook');
  slack.press(LEAD, await world.card('create_webhook'), 'Approve');
  await world.sees('Made.');
  const [{ id }] = allSchedules(world.client());
  const printed = await answerRequest(world.bot.owner, 'schedules', {
    client: 'acme',
    args: `secret ${id.slice(0, 6)}`,
  });
  return { url: `http://127.0.0.1:${port}${/\/hooks\/\S+/.exec(printed)[0]}`, secret: /whsec_\S+/.exec(printed)[0] };
}

const main = copyBuild();
let child;
async function start() {
  child = spawn(process.execPath, ['--import', './bench/event-loop/meter.mjs', main, 'start'], {
    env: {
      PATH: process.env.PATH,
      HOME: home.dir,
      STEWARD_HOME: home.dir,
      STEWARD_LOG: 'error',
      ...world.env,
    },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  await until('the bot to connect', () => slack.sockets.size);
}
async function stop() {
  child.kill('SIGKILL');
  await once(child, 'exit');
  await until('the socket to close', () => !slack.sockets.size);
}
process.on('exit', () => child?.kill('SIGKILL'));

let longest = { cpu: 0, wall: 0 };
/** Waits until the bot has done nothing for a while, and notes its stalls. */
async function settle(quietRounds = 3) {
  let before = { traffic: '', totalCpu: 0 };
  for (let quiet = 0; quiet < quietRounds; await sleep(25)) {
    child.send('report');
    const [{ cpu, wall, totalCpu }] = await once(child, 'message');
    longest = { cpu: Math.max(longest.cpu, cpu), wall: Math.max(longest.wall, wall) };
    const traffic = `${slack.calls.length} ${telegram.calls.length} ${model.requests.length}`;
    const idle = traffic === before.traffic && totalCpu - before.totalCpu < 5 && !slack.unacknowledged.size;
    quiet = idle ? quiet + 1 : 0;
    before = { traffic, totalCpu };
  }
}

let sent = 0;
const bot = {
  slack,
  telegram,
  home,
  script: world.script,
  webhook: await createWebhook(),
  async untilAsked(send) {
    const asked = model.requests.length;
    const result = send();
    await until('the model call', () => model.requests.length > asked);
    await settle();
    return result;
  },
  /** Returns the thread. */
  ask(text, ...steps) {
    world.script(...steps);
    return bot.untilAsked(() => slack.mention(OPERATOR, ACME, text).ts);
  },
  async call(name, input) {
    const count = slack.messages.length;
    await bot.ask('Do it', { calls: [[name, input]] });
    await until('an answer or a card', () => slack.messages.length > count);
    await settle();
  },
  /** People take turns, since each may send only so many commands a minute. */
  async command(text) {
    const count = slack.calls.length + slack.messages.length;
    slack.command(operators[sent++ % operators.length], ACME, '/steward', text);
    await until('the reply', () => slack.calls.length + slack.messages.length > count);
    await settle();
  },
  host(type, body) {
    page = { type, body };
    return `${site.url}/${sent++}`;
  },
  async withFile(file, content, work) {
    const before = home.exists(file) ? home.read(file) : undefined;
    home.write(file, content);
    await work();
    await settle();
    if (before === undefined) fs.rmSync(home.path(file), { force: true });
    else home.write(file, before);
  },
  untilReloaded: () => sleep(3000),
};

async function measure(work) {
  await settle(1);
  longest = { cpu: 0, wall: 0 };
  await work();
  await settle();
  return longest;
}

/** Or what each input leaves in memory would add up to a much larger one. */
async function forgetMemory() {
  const archive = home.path('clients/acme/memory/archive');
  if (!fs.existsSync(archive)) return;
  fs.rmSync(archive, { recursive: true });
  await bot.command('recall launch');
}

const results = [];
function report(result) {
  results.push(result);
  console.error(
    `${result.group}: ${result.input}, ${result.shape}: ${Math.round(result.cpu)} ms of CPU, ${Math.round(result.wall)} ms`,
  );
}

await world.stop();
await start();
for (const { group, input, size, shapes, send } of INPUTS.filter((one) => wanted.test(`${one.group}: ${one.input}`))) {
  const makers: [string, any][] = Object.entries(shapes);
  // The first use loads code, which does not depend on the input.
  await measure(() => send(bot, makers[0][1](size / 100)));
  const stalls = [];
  for (const [shape, make] of makers) {
    stalls.push({ shape, ...(await measure(() => send(bot, make(size)))) });
    await forgetMemory();
  }
  const worst = stalls.reduce((a, b) => (b.cpu > a.cpu ? b : a));
  report({ group, input, size, ...worst, wall: Math.max(...stalls.map(({ wall }) => wall)) });
}
await stop();

if (wanted.test(HISTORY)) {
  await world.start();
  const client = world.client();
  client.commit(() => {
    for (let i = 0; i < ROWS; i++) {
      const text = `Order ${i} for the spring catalogue was checked by number${i % 997}, code unique${i}`;
      const where = { channel: `slack:${ACME}`, thread: `1.${i >> 2}`, audience: 'team' } as const;
      addHistory(client, where, { kind: 'overheard', speaker: 'Staff', messageId: `1.${i}`, text });
    }
  });
  await world.bot.owner.search.catchUp(client);
  await world.stop();
  await start();
  await bot.ask('hello');
  const forget = async (word) => {
    const { ts } = slack.mention(OPERATOR, ACME, `!forget ${word}`);
    const card = await until('the card', () =>
      slack.messages.find(({ thread, buttons }) => thread === ts && buttons?.length),
    );
    slack.press(OPERATOR, card, 'Erase');
    await until('the erasure', () => card.text.includes('Erased'));
  };
  const facts = (count) => Array.from({ length: count }, (_, i) => `- Fact ${i} of ${count}\n`).join('');
  const cases = {
    recall: () => bot.command('recall the spring catalogue order'),
    async 'a memory file is rewritten'() {
      for (const count of [30, 31])
        await bot.withFile('clients/acme/memory/MEMORY.md', facts(count), () => bot.command('recall fact'));
    },
    'forget one row': () => forget('unique777'),
    'forget every row': () => forget('catalogue'),
  };
  for (const [input, work] of Object.entries(cases))
    report({ group: HISTORY, input, size: ROWS, shape: 'prose', ...(await measure(work)) });
  await stop();
}

if (wanted.test(BURST)) {
  await world.start();
  const client = world.client();
  const dueAt = Date.now() + 3_600_000;
  const setFirings = (store, at) =>
    store.db.$client.prepare("update timers set at = ? where key like 'firing:%'").run(at);
  client.commit(() => {
    for (let i = 0; i < FIRINGS; i++)
      addFiring(client, add({ name: `report ${i}`, every_minutes: 10_000 }), { trigger: 'manual' });
    setFirings(client, dueAt);
  });
  await world.stop();
  const sqlite = new Sqlite(home.path('clients/acme/client.db'));
  const begins = Date.now() + 15_000;
  setFirings({ db: { $client: sqlite } }, begins);
  sqlite.close();
  model.respond = (body) =>
    textIn(body).includes('Write the report') ? sleep(200, { text: 'A report.' }) : { text: `Reply ${sent}.` };
  await start();
  const reply = async () => {
    const [began, text] = [performance.now(), `Reply ${++sent}.`];
    slack.mention(OPERATOR, ACME, 'hello');
    await world.sees(text);
    return performance.now() - began;
  };
  await reply();
  const calm = await reply();
  const waits = [];
  const stall = await measure(async () => {
    await sleep(begins - Date.now());
    for (; world.shown('A report.').length < FIRINGS; await sleep(1000)) waits.push(await reply());
  });
  await stop();
  report({ group: 'Schedules due at once', input: 'one client', size: FIRINGS, shape: 'reports', ...stall });
  waits.sort((a, b) => a - b);
  const [median, most] = [waits[waits.length >> 1], waits.at(-1)].map(Math.round);
  console.log(
    `A person's reply beside those firings: median ${median} ms, longest ${most} ms; ${Math.round(calm)} ms before them.\n`,
  );
}

console.log('| Input | Size | Kinds | The worst | CPU, ms | Wall clock, ms |\n| --- | --: | --: | --- | --: | --: |');
for (const group of new Set(results.map((result) => result.group))) {
  const all = results.filter((result) => result.group === group).sort((a, b) => b.cpu - a.cpu);
  const [{ input, size, shape, cpu }] = all;
  const wall = Math.max(...all.map((result) => result.wall));
  console.log(
    `| ${group} | ${size.toLocaleString('en')} | ${all.length} | ${input}: \`${shape}\` | ${Math.round(cpu)} | ${Math.round(wall)} |`,
  );
}
for (const cleanup of cleanups.reverse()) await cleanup();
process.exit(results.some(({ cpu }) => cpu > LIMIT_MS) ? 1 : 0);
