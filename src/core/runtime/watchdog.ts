// A blocked event loop cannot report itself, so a second thread watches its heartbeat. The thread costs about 10 MB,
// and runs only while there is work. It uses real time, since it measures this process and not the calendar.
import { Worker as Thread } from 'node:worker_threads';
import { MINUTE, SECOND } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import { HUNG_FLAG } from './crash-journal.ts';

const TICK_MS = 200;
const STOP_WHEN_IDLE_FOR = 10 * SECOND;

/** A busy machine can keep a process waiting, so time on the CPU counts as a hang sooner than time spent blocked. */
const LIMITS = { hungAfterCpuMs: SECOND, hungAfterMs: 3 * SECOND, killAfterMs: 2 * MINUTE };
export type HangLimits = typeof LIMITS;

// The thread counts ticks and not wall-clock time, so a machine that was suspended does not look hung.
const THREAD = `
const fs = require('node:fs');
const { heartbeat, file, limits } = require('node:worker_threads').workerData;
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const quietly = (action) => { try { action(); } catch {} };
const flag = (value) => quietly(() => {
  const fd = fs.openSync(file, 'r+');
  try { fs.writeSync(fd, value, ${HUNG_FLAG}); } finally { fs.closeSync(fd); }
});
let [beat, silentMs, cpuAtBeat, hung] = [Atomics.load(heartbeat, 0), 0, cpuMs(), false];
setInterval(() => {
  const latest = Atomics.load(heartbeat, 0);
  if (latest === beat) silentMs += ${TICK_MS};
  else [beat, silentMs, cpuAtBeat] = [latest, 0, cpuMs()];
  const now = silentMs >= limits.hungAfterMs || (silentMs > ${TICK_MS} && cpuMs() - cpuAtBeat >= limits.hungAfterCpuMs);
  if (now !== hung) flag(now ? '1' : '0');
  hung = now;
  if (silentMs < limits.killAfterMs) return;
  const line = { level: 'fatal', time: new Date().toISOString(), msg: 'the bot is hung, and ends so that it can be restarted' };
  quietly(() => fs.writeSync(2, JSON.stringify(line) + '\\n'));
  process.kill(process.pid, 'SIGKILL');
}, ${TICK_MS});
`;

export class Watchdog {
  readonly #heartbeat = new Int32Array(new SharedArrayBuffer(4));
  #running: { thread: Thread; timer: NodeJS.Timeout } | undefined;

  constructor(
    private readonly file: string,
    private readonly log: Log,
    private readonly limits = LIMITS,
  ) {}

  beat(): void {
    Atomics.add(this.#heartbeat, 0, 1);
  }

  /** Watches until `busy` has been false for a while. */
  watch(busy: () => boolean): void {
    if (this.#running) return;
    const workerData = { heartbeat: this.#heartbeat, file: this.file, limits: this.limits };
    const thread = new Thread(THREAD, { eval: true, execArgv: [], env: {}, workerData });
    thread.on('error', (err) => this.log.error({ err }, 'the watchdog failed')).unref();
    let idleMs = 0;
    const timer = setInterval(() => {
      this.beat();
      idleMs = busy() ? 0 : idleMs + TICK_MS;
      if (idleMs >= STOP_WHEN_IDLE_FOR) this.stop();
    }, TICK_MS).unref();
    this.#running = { thread, timer };
  }

  stop(): void {
    clearInterval(this.#running?.timer);
    void this.#running?.thread.terminate();
    this.#running = undefined;
  }
}
