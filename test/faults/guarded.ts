// One life of a process in which an innocent job is in flight while another ends it. Prints what was set aside.
import { setTimeout as sleep } from 'node:timers/promises';
import { CrashGuard } from '../../src/core/runtime/crash-guard.ts';

const [home, ending] = process.argv.slice(2);
const kill = () => process.kill(process.pid, 'SIGKILL');
const endings = {
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  reject: () => new Promise(() => void Promise.reject(new Error('nobody catches this'))),
  killedWhileExecuting: kill,
  killedWhileWaiting: () => sleep(60_000),
  none() {},
};
const guard = new CrashGuard(home, console as any, { hungAfterCpuMs: 60_000, hungAfterMs: 800, killAfterMs: 1000 });
guard.open();
if (ending === 'killedWhileWaiting') setTimeout(kill, 50);
const run = (key, work) => guard.run(key, work, () => console.log(key));
const culprit = run('culprit', () => sleep(10).then(endings[ending]));
await Promise.all([run('innocent', () => culprit), culprit]);
guard.close();
