// One bot, with a home and fakes of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAnthropic } from '../../test/fakes/anthropic.ts';
import { startTelegram } from '../../test/fakes/telegram.ts';
import { scratch } from '../../test/support/scratch.ts';
import { until } from '../../test/support/wait.ts';
import { cpuMs, memoryMiB, treeOf } from './processes.ts';

export const PEOPLE = Array.from({ length: 10 }, (_, index) => 7001 + index);
const PATIENCE_SECONDS = 60;

export interface Entry {
  name: string;
  /** Writes the bot's settings, and says how to run it. `beside` are the ids of servers that count as part of it. */
  prepare(rig: { home; model; telegram }): { command: string[]; env: object; beside?: number[] };
  /** Whether it is in the state to be measured, given its processes. */
  ready?(pids: number[]): boolean;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const groups = new Set<number>();
function endGroup(pid, signal = 'SIGKILL') {
  try {
    process.kill(-pid, signal);
  } catch {}
}
process.on('exit', () => groups.forEach((pid) => void endGroup(pid)));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export async function contestant(entry: Entry) {
  const [model, telegram] = await Promise.all([startAnthropic({ lenient: true }), startTelegram()]);
  const home = scratch();
  const { command, env, beside = [] } = entry.prepare({ home, model, telegram });
  const [starts, latencies] = [[], []];
  let [asked, bot, firstRequest, cpuBefore, cpu] = [0];
  const pids = () => treeOf([bot.pid, ...beside]);
  const running = () => bot && bot.exitCode === null && bot.signalCode === null;
  const wait = (what, probe) =>
    until(
      `${entry.name} ${what}`,
      () => {
        assert.ok(running(), `${entry.name} ended`);
        return probe();
      },
      PATIENCE_SECONDS,
    ).catch((error) => {
      const refused = new Set([...model.refused, ...telegram.refused]);
      const shown = telegram.messages.slice(-3).map(({ text }) => `Shown: ${text}`);
      assert.fail([error.message, ...refused, ...shown, home.read('output.log').slice(-2000)].join('\n'));
    });

  model.respond = (body) => {
    // Some bots quote older messages after the new one.
    const numbers = JSON.stringify(body.messages).match(/(?<=question )\d+/g) ?? [];
    return { text: `Answer ${Math.max(0, ...numbers.map(Number))} is yes` };
  };

  /** Resolves with the moment at which the answer showed. */
  async function ask() {
    const number = ++asked;
    let shown;
    telegram.stall = ({ params }) => {
      if (params.text?.includes(`Answer ${number} is yes`)) shown ??= performance.now();
    };
    telegram.dm(PEOPLE[number % PEOPLE.length], `Here is question ${number}. Is it going well?`);
    return wait(`to answer question ${number}`, () => shown);
  }

  async function stop() {
    if (!bot) return;
    if (running()) {
      const exited = once(bot, 'exit');
      endGroup(bot.pid, 'SIGTERM');
      await Promise.race([exited, sleep(20_000, undefined, { ref: false })]);
    }
    endGroup(bot.pid);
    groups.delete(bot.pid);
  }

  return {
    async restart() {
      await stop();
      telegram.calls.length = 0;
      const log = fs.openSync(home.path('output.log'), 'a');
      const began = performance.now();
      bot = spawn(command[0], command.slice(1), {
        env: { HOME: home.dir, ...env },
        cwd: home.dir,
        detached: true,
        stdio: ['ignore', log, log],
      });
      groups.add(bot.pid);
      fs.closeSync(log);
      // Some bots drop what arrived while they were down.
      await wait('to poll', () => telegram.calls.some(({ method }) => method === 'getUpdates'));
      starts.push((await ask()) - began);
      firstRequest ??= Math.max(...model.requests.map(({ raw }) => Buffer.byteLength(raw)));
      await sleep(300);
    },
    async warm() {
      await ask();
      await wait('to be ready', () => entry.ready?.(pids()) ?? true);
    },
    async reply() {
      cpuBefore ??= cpuMs(pids());
      const began = performance.now();
      latencies.push((await ask()) - began);
    },
    /** Called a little after the last reply, so that work which follows a reply counts. */
    settle() {
      cpu = (cpuMs(pids()) - cpuBefore) / latencies.length;
    },
    figures() {
      const tree = pids();
      const refused = new Set([...model.refused, ...telegram.refused]);
      if (refused.size) console.error(`The fakes refused calls of ${entry.name}: ${[...refused].join('; ')}`);
      return {
        name: entry.name,
        start: median(starts.slice(1)),
        latency: median(latencies),
        cpu,
        peak: memoryMiB(tree, 'VmHWM'),
        idle: memoryMiB(tree, 'VmRSS'),
        request: firstRequest,
        processes: tree.length,
      };
    },
    async close() {
      await stop();
      await Promise.all([model.close(), telegram.close()]);
    },
  };
}
