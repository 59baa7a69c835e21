// Runs one of Steward's own `*-child.ts` scripts in a process of its own.

import { type ChildProcess, type IOType, type Serializable, spawn } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { packagePath } from '../util/files.ts';
import { spawnConfined } from './confine.ts';
import { packageFolders, programFiles } from './host-paths.ts';

interface Options {
  args?: string[];
  nodeOptions?: string[];
  /** The child sees Steward's code, but no data and no network. End it with `killGroup`. */
  confined?: boolean;
  /** The default is an IPC channel only. */
  stdio?: (IOType | 'ipc')[];
  detached?: boolean;
  signal?: AbortSignal;
}

/** Starts the script `name` that lies beside the module `from`. It gets no environment variables. */
export function forkScript(from: string, name: string, options: Options = {}): ChildProcess {
  const { args = [], nodeOptions = [], confined, stdio = ['ignore', 'ignore', 'ignore', 'ipc'], ...rest } = options;
  const here = fileURLToPath(from);
  const fromSource = path.extname(here) === '.ts';
  const script = path.join(path.dirname(here), name + path.extname(here));
  // Source files need the loader that this process was started with.
  const argv = [...(fromSource ? process.execArgv : []), ...nodeOptions, script, ...args];
  const spawnOptions = { ...rest, stdio, env: {}, serialization: 'advanced' as const };
  if (!confined) return spawn(process.execPath, argv, spawnOptions);
  const code = ['package.json', fromSource ? 'src' : 'dist'].map(packagePath);
  const read = [...programFiles(process.execPath), ...code, ...packageFolders(script)];
  return spawnConfined(process.execPath, argv, { read }, { ...spawnOptions, cwd: packagePath('') });
}

export class ChildExitError extends Error {
  readonly killed: boolean;

  constructor(status: number | null, signal: string | null) {
    super(`its process ended with ${signal ?? `status ${status}`}`);
    // Bubblewrap reports a signal as 128 plus its number.
    this.killed = status === null || status > 128;
  }
}

/** Sends the request, if there is one, and waits for the child's next message. Fails if the child ends first. */
export function askChild<Reply>(child: ChildProcess, request?: Serializable): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const ended = (status: number | null, signal: string | null) => reject(new ChildExitError(status, signal));
    // Keep one error listener, since an unhandled `error` event would crash this process.
    if (child.listenerCount('error') === 0) child.on('error', () => {});
    child.on('error', reject).on('close', ended);
    child.once('message', (reply) => {
      child.off('error', reject).off('close', ended);
      resolve(reply as Reply);
    });
    // A send fails only when the child has ended, which `ended` reports.
    if (request) child.send(request, () => {});
  });
}
