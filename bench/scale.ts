// Usage: npm run bench:scale -- [clients] [turns] [crowd] [flood]. The method is in docs/benchmarks.md. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../src/core/util/files.ts';
import { startAnthropic } from '../test/fakes/anthropic.ts';
import { startTelegram } from '../test/fakes/telegram.ts';
import { scratch } from '../test/support/scratch.ts';
import { cpuMs } from './cpu.ts';

const PATIENCE_MS = 120_000;

const range = (length) => Array.from({ length }, (_, index) => index);
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const personOf = (client, index = 0) => 1_000_000 + client * 1000 + index;

/** Runs `measure` on a home in which each client has `people` members, who write to the bot by DM. */
async function withBot({ clients, people = 1 }, measure) {
  const [telegram, model] = await Promise.all([startTelegram(), startAnthropic()]);
  const home = scratch({ 'steward.yaml': 'operators: [telegram:1]\nweekly_report: false\n' });
  for (const client of range(clients)) {
    const members = range(people).map((index) => `telegram:${personOf(client, index)}`);
    home.write(`clients/c${client}/client.yaml`, `members: [${members.join(', ')}]\nbudget: { daily_usd: 1000 }\n`);
  }
  const env = {
    PATH: process.env.PATH,
    HOME: home.dir,
    STEWARD_HOME: home.dir,
    STEWARD_EMBEDDINGS: 'off',
    STEWARD_LOG: 'error',
    ANTHROPIC_API_KEY: model.apiKey,
    ANTHROPIC_BASE_URL: model.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_API_ROOT: telegram.apiRoot,
  };
  const waiting = new Map();
  let [child, questions, thinking] = [undefined, 0, 0];
  model.respond = async (body) => {
    // A burst is answered once, for all its messages.
    const unanswered = body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const asked = JSON.stringify(unanswered).match(/question-\d+/g) ?? [];
    bot.mostAtOnce = Math.max(bot.mostAtOnce, ++thinking);
    if (bot.thinkMs) await sleep(bot.thinkMs);
    thinking--;
    return { text: `Here is what I found for ${asked.join(', ')}, in a sentence of ordinary length.` };
  };
  telegram.stall = ({ params }) => {
    for (const question of params.text?.match(/question-\d+/g) ?? []) waiting.get(question)?.();
  };
  const bot = {
    model,
    thinkMs: 0,
    mostAtOnce: 0,
    cpu: () => cpuMs(child.pid),
    memory: (field) =>
      `${Math.round(Number(new RegExp(`${field}:\\s+(\\d+)`).exec(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024)} MiB`,
    /** Resolves with the time until the answer shows. */
    ask: (person) =>
      new Promise<number>((resolve, reject) => {
        const [question, began] = [`question-${questions++}`, performance.now()];
        const timer = setTimeout(() => reject(new Error(`${question} was not answered`)), PATIENCE_MS).unref();
        waiting.set(question, () => {
          clearTimeout(timer);
          resolve(performance.now() - began);
        });
        telegram.dm(person, `Please look into ${question} and tell me what you find.`);
      }),
    /** The time from a start to the first answer. */
    async restart() {
      await stop();
      const stdio: any = ['ignore', 'ignore', 'inherit'];
      child = spawn(process.execPath, [packagePath('dist/cli/main.js'), 'start'], { env, stdio });
      return bot.ask(personOf(0));
    },
  };
  async function stop() {
    if (child?.kill()) await once(child, 'exit');
  }
  try {
    await bot.restart();
    await measure(bot);
    assert.deepEqual(model.refused, []);
  } finally {
    await stop();
    await Promise.all([telegram.close(), model.close()]);
  }
}

/** One after another. */
async function costOfTurns(bot, people) {
  const [before, times] = [bot.cpu(), []];
  for (const person of people) times.push(await bot.ask(person));
  return `${ms(quantile(times, 0.5))} p50, ${ms((bot.cpu() - before) / people.length)} CPU`;
}

async function clients() {
  for (const count of [10, 100, 1000]) {
    await withBot({ clients: count }, async (bot) => {
      const start = await bot.restart();
      const startCpu = bot.cpu();
      await sleep(3000);
      const before = bot.cpu();
      await sleep(6000);
      const idle = `${bot.memory('VmRSS')}, ${((bot.cpu() - before) / 60).toFixed(2)}% of a core`;
      const people = range(60).map((context) => personOf(context % 10));
      await costOfTurns(bot, people.slice(0, 20));
      row(`${count} clients: start to first reply`, `${ms(start)}, ${ms(startCpu)} CPU`);
      row(`${count} clients: idle`, idle);
      row(`${count} clients: a turn`, await costOfTurns(bot, people));
    });
  }
}

/** The share of all input bytes that repeat the request before, from its start, in the order that the service caches. */
function repeatedShare(requests) {
  const prompts = requests.map(({ body: { tools, system, messages } }) =>
    Buffer.from(
      JSON.stringify([tools, system, messages], (key, value) => (key === 'cache_control' ? undefined : value)),
    ),
  );
  let [repeated, total] = [0, 0];
  for (const [index, prompt] of prompts.entries()) {
    repeated += prompt.findIndex((byte, at) => byte !== prompts[index - 1]?.[at]);
    total += prompt.length;
  }
  return repeated / total;
}

const turns = () =>
  withBot({ clients: 1, people: 2 }, async (bot) => {
    const next = (count) => costOfTurns(bot, Array(count).fill(personOf(0, 1)));
    const { requests } = bot.model;
    requests.length = 0;
    await next(50);
    row('50 turns: input that is a byte-identical prefix', `${(100 * repeatedShare(requests)).toFixed(1)}%`);
    const size = () => `a request of ${Math.round(requests.at(-1).raw.length / 1000)} kB`;
    row('Turns 51 to 100', `${await next(50)}, ${size()}`);
    for (const _ of range(17)) {
      await next(50);
      requests.length = 0;
    }
    row('Turns 951 to 1,000', `${await next(50)}, ${size()}`);
  });

const crowd = () =>
  withBot({ clients: 100, people: 5 }, async (bot) => {
    await Promise.all(range(100).map((client) => bot.ask(personOf(client))));
    // Under the slower model, no call ends before the last has begun.
    for (const thinkMs of [2000, 10_000]) {
      Object.assign(bot, { thinkMs, mostAtOnce: 0 });
      const before = bot.cpu();
      const times = await Promise.all(range(500).map((n) => bot.ask(personOf(n % 100, Math.floor(n / 100)))));
      const title = `500 conversations, a model of ${thinkMs} ms`;
      row(`${title}: answered in`, `${ms(quantile(times, 0.5))} p50, ${ms(quantile(times, 1))} at most`);
      row(`${title}: most model calls in hand`, bot.mostAtOnce);
      row(`${title}: cost`, `${ms((bot.cpu() - before) / 500)} CPU each, ${bot.memory('VmHWM')} peak`);
    }
  });

const flood = () =>
  withBot({ clients: 2, people: 200 }, async (bot) => {
    async function bystander() {
      const times = [];
      for (const _ of range(60)) times.push(await sleep(30).then(() => bot.ask(personOf(1))));
      return [quantile(times, 0.5), quantile(times, 0.95)];
    }
    await bystander();
    for (const thinkMs of [0, 200]) {
      bot.thinkMs = thinkMs;
      const calm = await bystander();
      const flooded = range(200).map((index) => bot.ask(personOf(0, index)));
      const more = setInterval(() => flooded.push(bot.ask(personOf(0, flooded.length % 200))), 20);
      const during = await bystander().finally(() => clearInterval(more));
      bot.thinkMs = 0;
      await Promise.all(flooded);
      const change = (index) =>
        `${ms(calm[index])} to ${ms(during[index])} (${(during[index] / calm[index]).toFixed(1)}x)`;
      row(`Beside a flood, with a model of ${thinkMs} ms`, `p50 ${change(0)}, p95 ${change(1)}`);
    }
  });

const parts = Object.entries({ clients, turns, crowd, flood });
const chosen = parts.filter(([name]) => process.argv.includes(name));
row('Measure', 'Result');
row('---', '---');
for (const [, part] of chosen.length ? chosen : parts) await part();
console.log(`\nLoad ${os.loadavg()[0].toFixed(1)} on ${os.availableParallelism()} cores`);
