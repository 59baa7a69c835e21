// Each file is parsed in a process of its own, which holds no secrets, is limited in time and memory, and then ends.
import { fork } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type PQueue from 'p-queue';
import { MINUTE } from '../../base/clock.ts';
import { FileProblem, MB } from '../../base/file-problem.ts';
import type { Job, Reply, Results } from './child.ts';
import { LARGEST_MB } from './kind.ts';

const here = fileURLToPath(import.meta.url);
// 512 MB each for the heap and for WebAssembly.
const LIMITS = ['--max-old-space-size=512', '--wasm-max-mem-pages=8192'];
let queue: Promise<PQueue> | undefined;

function runChild(job: Job, bytes: Uint8Array, signal?: AbortSignal): Promise<unknown> {
  const extension = path.extname(here);
  const child = fork(path.join(path.dirname(here), `child${extension}`), {
    // Source files need the loader that this process was started with.
    execArgv: [...(extension === '.ts' ? process.execArgv : []), ...LIMITS],
    env: {},
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    timeout: MINUTE,
    killSignal: 'SIGKILL',
    signal,
  });
  return new Promise((resolve, reject) => {
    child.on('message', (reply: Reply) => {
      if ('problem' in reply) reject(new FileProblem(reply.problem));
      else resolve(reply.value);
      child.kill('SIGKILL');
    });
    child.on('error', reject);
    child.on('close', (code, killedBy) =>
      reject(killedBy ? new FileProblem('heavy') : new Error(`The document reader ended with status ${code}`)),
    );
    child.send({ job, bytes }, () => {});
  });
}

export async function apart<J extends Job>(job: J, bytes: Uint8Array, signal?: AbortSignal): Promise<Results[J]> {
  if (bytes.length > LARGEST_MB * MB) throw new FileProblem({ limitMb: LARGEST_MB });
  queue ??= import('p-queue').then(({ default: Queue }) => new Queue({ concurrency: 2 }));
  return (await queue).add(() => runChild(job, bytes, signal), { signal }) as Promise<Results[J]>;
}
