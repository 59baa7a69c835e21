// Each file is parsed in a process of its own, which sees no other file, is limited in time and memory, and then ends.
import type PQueue from 'p-queue';
import { FileProblem } from '../../core/chat/file-problem.ts';
import { killGroup } from '../../core/subprocess/confine.ts';
import { askChild, ChildExitError, forkScript } from '../../core/subprocess/fork.ts';
import { MINUTE, systemClock } from '../../core/util/clock.ts';
import { MB } from '../../core/util/files.ts';
import { TimeoutError, withTimeout } from '../../core/util/timeout.ts';
import type { Job, Reply, Result } from './document-child.ts';
import { MAX_MB } from './kind.ts';

// 512 MB each for the heap and for WebAssembly.
const LIMITS = ['--max-old-space-size=512', '--wasm-max-mem-pages=8192'];
let queue: Promise<PQueue> | undefined;

async function runChild(job: Job, bytes: Uint8Array, signal?: AbortSignal): Promise<unknown> {
  const child = forkScript(import.meta.url, 'document-child', { nodeOptions: LIMITS, confined: true });
  try {
    const reply = await withTimeout(systemClock, MINUTE, () => askChild<Reply>(child, { job, bytes }), signal);
    if ('problem' in reply) throw new FileProblem(reply.problem);
    return reply.value;
  } catch (error) {
    const heavy = error instanceof TimeoutError || (error instanceof ChildExitError && error.killed);
    throw heavy ? new FileProblem('heavy') : error;
  } finally {
    killGroup(child);
  }
}

export async function parseInChild<J extends Job>(job: J, bytes: Uint8Array, signal?: AbortSignal): Promise<Result<J>> {
  if (bytes.length > MAX_MB * MB) throw new FileProblem({ limitMb: MAX_MB });
  queue ??= import('p-queue').then(({ default: Queue }) => new Queue({ concurrency: 2 }));
  return (await queue).add(() => runChild(job, bytes, signal), { signal }) as Promise<Result<J>>;
}
