// Each file is parsed in a process of its own, which sees no other file, is limited in time and memory, and then ends.
import type PQueue from 'p-queue';
import { FileProblem } from '../../core/chat/file-problem.ts';
import { killGroup } from '../../core/subprocess/confine.ts';
import { forkParser } from '../../core/subprocess/fork-parser.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { MB } from '../../core/util/files.ts';
import type { Job, Reply, Results } from './document-child.ts';
import { MAX_MB } from './kind.ts';

// 512 MB each for the heap and for WebAssembly.
const LIMITS = ['--max-old-space-size=512', '--wasm-max-mem-pages=8192'];
let queue: Promise<PQueue> | undefined;

function runChild(job: Job, bytes: Uint8Array, signal?: AbortSignal): Promise<unknown> {
  const child = forkParser(import.meta.url, 'document-child', LIMITS);
  const kill = () => killGroup(child);
  const deadline = setTimeout(kill, MINUTE);
  signal?.addEventListener('abort', kill);
  return new Promise((resolve, reject) => {
    child.on('message', (reply: Reply) => {
      if ('problem' in reply) reject(new FileProblem(reply.problem));
      else resolve(reply.value);
      kill();
    });
    child.on('error', reject);
    child.on('close', (code) => {
      // Bubblewrap reports a signal as 128 plus its number.
      const killed = code === null || code > 128;
      reject(killed ? new FileProblem('heavy') : new Error(`The document reader ended with status ${code}`));
    });
    child.send({ job, bytes }, () => {});
  }).finally(() => {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', kill);
  });
}

export async function apart<J extends Job>(job: J, bytes: Uint8Array, signal?: AbortSignal): Promise<Results[J]> {
  if (bytes.length > MAX_MB * MB) throw new FileProblem({ limitMb: MAX_MB });
  queue ??= import('p-queue').then(({ default: Queue }) => new Queue({ concurrency: 2 }));
  return (await queue).add(() => runChild(job, bytes, signal), { signal }) as Promise<Results[J]>;
}
