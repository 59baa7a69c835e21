// Usage: npm run bench:schedules -- [embedded|redis] [--over=SECONDS]. The method is in docs/benchmarks.md. Linux only.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { ClientRegistry } from '../src/core/clients/registry.ts';
import { SECOND, systemClock } from '../src/core/util/clock.ts';
import { packagePath } from '../src/core/util/files.ts';
import { createSchedule } from '../src/features/schedules/calendar.ts';
import { newPlan } from '../src/features/schedules/plan.ts';
import { startAnthropic } from '../test/fakes/anthropic.ts';
import { startSlack } from '../test/fakes/slack.ts';
import { plainFeatures } from '../test/support/features.ts';
import { unusedPort } from '../test/support/http.ts';
import { startRedis } from '../test/support/redis.ts';
import { scratch } from '../test/support/scratch.ts';
import { until } from '../test/support/wait.ts';
import { cpuMs } from './cpu.ts';

const [CLIENTS, SCHEDULES] = [100, 1000];
/** Settling covers the start, and the shrinking of the heap that follows it. */
const [SETTLING, IDLE] = [30 * SECOND, 30 * SECOND];
const args = process.argv.slice(2);
const SPREAD_SECONDS = Number(/--over=(\d+)/.exec(args.join(' '))?.[1] ?? 50);
const chosen = ['embedded', 'redis'].filter((queue) => args.includes(queue));

/** Daily schedules, each at a second of its own share of the spread. Returns when each is due. */
function seed(home) {
  const registry = new ClientRegistry(home, {}, systemClock, plainFeatures());
  const clients = Array.from({ length: CLIENTS }, (_, index) => registry.client(`c${index}`));
  for (const client of clients) client.commit(() => {});
  const first = Math.ceil((Date.now() + SETTLING + IDLE) / SECOND) * SECOND;
  const due = Array.from(
    { length: SCHEDULES },
    (_, n) => first + Math.floor((n * SPREAD_SECONDS) / SCHEDULES) * SECOND,
  );
  for (const [index, client] of clients.entries()) {
    const here = { channel: `slack:C0N${index}`, audience: 'team', clientFacing: false } as const;
    const owner = { id: 'slack:U0OWNER', name: 'Owner', outsider: false } as const;
    client.commit(() => {
      for (let n = index; n < SCHEDULES; n += CLIENTS) {
        const at = new Date(due[n]);
        const cron = `${at.getUTCSeconds()} ${at.getUTCMinutes()} ${at.getUTCHours()} * * *`;
        createSchedule(client, newPlan(client, here, owner, { name: `s${n}`, prompt: `Report job-${n}.`, cron }));
      }
    });
  }
  registry.close();
  return due;
}

async function schedulersIn(url) {
  const redis = new Redis(url, { protocol: 2 });
  const count = await redis.zcard((await redis.keys('steward:*:repeat'))[0]);
  redis.disconnect();
  return count;
}

async function measure(queue) {
  const [slack, model] = await Promise.all([startSlack(), startAnthropic()]);
  const redis = queue === 'redis' ? await startRedis() : undefined;
  const home = scratch({ 'steward.yaml': 'operators: [slack:U0OWNER]\n' });
  for (let index = 0; index < CLIENTS; index++)
    home.write(`clients/c${index}/client.yaml`, `channels: [slack:C0N${index}]\n`);
  const due = seed(home.dir);
  const delays = [];
  model.respond = (body) => {
    const n = /job-(\d+)/.exec(JSON.stringify(body.messages))?.[1];
    if (n) delays.push(Date.now() - due[n]);
    return { text: `Result ${n}.` };
  };
  const env = {
    PATH: process.env.PATH,
    HOME: home.dir,
    STEWARD_HOME: home.dir,
    STEWARD_PORT: String(await unusedPort()),
    STEWARD_EMBEDDINGS: 'off',
    STEWARD_LOG: 'error',
    ANTHROPIC_API_KEY: model.apiKey,
    ANTHROPIC_BASE_URL: model.url,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_API_URL: slack.apiUrl,
    REDIS_URL: redis?.url,
  };
  const bot = spawn(process.execPath, [packagePath('dist/cli/main.js'), 'start'], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(bot, 'exit');
  try {
    await until('the bot to connect', () => slack.sockets.size > 0);
    await sleep(due[0] - IDLE - SECOND / 2 - Date.now());
    const [cpuBefore, idleFrom] = [cpuMs(bot.pid), Date.now()];
    await sleep(due[0] - SECOND / 2 - Date.now());
    const idle = (cpuMs(bot.pid) - cpuBefore) / (Date.now() - idleFrom);
    if (redis) assert.equal(await schedulersIn(redis.url), SCHEDULES);

    const results = () => slack.messages.filter(({ text }) => text.includes('Result'));
    await sleep(due.at(-1) - Date.now());
    await until('every result', () => delays.length >= SCHEDULES && results().length >= SCHEDULES, 90);
    assert.deepEqual([delays.length, new Set(results().map(({ text }) => text)).size], [SCHEDULES, SCHEDULES]);
    const cpu = (cpuMs(bot.pid) - cpuBefore) / SCHEDULES;
    delays.sort((a, b) => a - b);
    const [p50, p95, max] = [0.5, 0.95, 1].map((share) => delays[Math.ceil(share * SCHEDULES) - 1]);
    console.log(
      `| ${queue} | ${p50} ms | ${p95} ms | ${max} ms | ${cpu.toFixed(1)} ms | ${(100 * idle).toFixed(2)}% |`,
    );
  } finally {
    bot.kill();
    await exited;
    await Promise.all([slack.close(), model.close(), redis?.stop()]);
  }
}

console.log(`${SCHEDULES} schedules over ${CLIENTS} clients, due within ${SPREAD_SECONDS} s\n`);
console.log('| Queue | Delay p50 | p95 | Most | CPU a run | Idle, of a core |\n| --- | --- | --- | --- | --- | --- |');
for (const queue of chosen.length ? chosen : ['embedded', 'redis']) await measure(queue);
console.log(`\nLoad ${os.loadavg()[0].toFixed(1)} on ${os.availableParallelism()} cores`);
