// Runs one command until it exits or hits a limit, and describes the result for the model.
import { homedir } from 'node:os';
import type { Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { MAX_PROCESSES } from '../../core/subprocess/bubblewrap.ts';
import type { SandboxEngine, SandboxLimit, SandboxProcess } from '../../core/subprocess/job.ts';
import { type Clock, SECOND } from '../../core/util/clock.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { packagePath, tryFileOperation } from '../../core/util/files.ts';
import { type Changes, type PreparedMounts, prepareMounts } from './mounts.ts';
import { Output } from './output.ts';

interface Request {
  engine: SandboxEngine;
  client: Client;
  scope: Scope;
  command: string;
  seconds: number;
}

interface Exit {
  status: string;
  cause?: SandboxLimit | 'stop';
}

const MEASURE_INTERVAL = 200;
const MAX_TIMER = 2 ** 31 - 1;
/** Reading an endless stream would take the bot's time from every other conversation. */
const MAX_OUTPUT_CHARS = 200_000_000;
const OUT_OF_MEMORY = /MemoryError|cannot allocate|out of memory|memory exhausted|bad_alloc|allocation failed/i;

function supervise(
  { child, exceeded }: SandboxProcess,
  output: Output,
  clock: Clock,
  seconds: number,
  signal: AbortSignal,
) {
  return new Promise<Exit>((resolve, reject) => {
    let cause: Exit['cause'];
    const end = (why: Exit['cause']) => {
      const { pid } = child;
      if (!why || !pid) return;
      cause ??= why;
      tryFileOperation(() => process.kill(-pid, 'SIGKILL'));
    };
    const measure = () => {
      end(tryFileOperation(exceeded));
      cancelMeasure = clock.after(MEASURE_INTERVAL, measure);
    };
    let cancelMeasure = clock.after(MEASURE_INTERVAL, measure);
    const cancelDeadline = clock.after(Math.min(seconds * SECOND, MAX_TIMER), () => end('time'));
    const stop = () => end('stop');
    signal.addEventListener('abort', stop);
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        output.add(text.replaceAll('\0', '\uFFFD'));
        if (output.length > MAX_OUTPUT_CHARS) end('output');
      });
    }
    child.on('error', reject);
    child.on('close', (code, killedBy) => {
      cancelMeasure();
      cancelDeadline();
      signal.removeEventListener('abort', stop);
      if (killedBy) resolve({ status: `Ended by ${killedBy}.`, cause: cause ?? tryFileOperation(exceeded) });
      else resolve({ status: `Exit code ${code}.`, cause });
    });
  });
}

/** Returns the text for the model and the files to offer for sharing, once all of the command's processes have ended. */
export async function runSandboxed(request: Request, signal: AbortSignal): Promise<{ text: string; offers: string[] }> {
  const { engine, client, scope, command, seconds } = request;
  if (signal.aborted) throw new UserError('It was stopped before it began.');
  const { timezone, sandbox } = client.settings;
  const { network, memory_mb: memoryMb } = sandbox;
  const output = new Output(sandbox.output_chars);
  let prepared: PreparedMounts | undefined;
  let changes: Changes | undefined;
  let exit: Exit;
  try {
    prepared = await prepareMounts(client, scope);
    if (signal.aborted) throw new UserError('It was stopped before it began.');
    const hidden = [client.home, client.folder, homedir(), packagePath('')];
    const started = engine.start({ command, mounts: prepared.mounts, hidden, network, memoryMb, timezone });
    exit = await supervise(started, output, client.clock, seconds, signal);
  } catch (error) {
    // A system error's message would name the host's folders.
    throw codeOf(error) ? new UserError(`The sandbox could not start (${codeOf(error)}).`) : error;
  } finally {
    changes = await prepared?.release();
  }

  const memoryLimit = `memory limit of ${memoryMb} MB (sandbox.memory_mb)`;
  const causes = {
    time: `Ended at the time limit of ${seconds} s.`,
    memory: `Ended at the ${memoryLimit}.`,
    processes: `Ended at the limit of ${MAX_PROCESSES} processes.`,
    output: `Ended at the output limit: it printed over ${MAX_OUTPUT_CHARS} characters.`,
    stop: 'Stopped before its end. It may have done part of its work.',
  };
  const outOfMemory = exit.status !== 'Exit code 0.' && OUT_OF_MEMORY.test(output.text);
  const status = exit.cause
    ? causes[exit.cause]
    : `${exit.status}${outOfMemory ? ` It seems to have asked for more than the ${memoryLimit}.` : ''}`;
  const lines = [output.text.trimEnd() || '(no output)', `[${status} Sandbox: ${engine.label}]`];
  return {
    text: [...lines, ...(changes?.notes ?? []).map((note) => `[${note}]`)].join('\n'),
    offers: changes?.offers ?? [],
  };
}
