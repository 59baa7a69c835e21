import { type ChildProcess, fork } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Reply, Request } from './embedding-child.ts';

const here = fileURLToPath(import.meta.url);

/** The child that runs the model, one request at a time. It holds this process open only while it is asked something. */
export class ModelProcess {
  readonly #child: ChildProcess;
  #waiting: ((reply: Reply) => void) | undefined;
  #ended: string | undefined;

  constructor() {
    const extension = path.extname(here);
    // Source files need the loader that this process was started with.
    const loader = extension === '.ts' ? process.execArgv : [];
    this.#child = fork(path.join(path.dirname(here), `embedding-child${extension}`), {
      execArgv: [...loader, '--expose-gc', '--max-semi-space-size=2'],
      env: {},
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child.on('message', (reply: Reply) => this.#waiting?.(reply));
    this.#child.on('error', (error) => this.stop(error.message));
    this.#child.on('exit', (code, signal) => this.stop(`its process ended with ${signal ?? `status ${code}`}`));
  }

  get running(): boolean {
    return this.#ended === undefined;
  }

  async ask(request: Request): Promise<Float32Array> {
    if (!this.running) throw new Error(this.#ended);
    this.#child.ref();
    this.#child.channel?.ref();
    const reply = await new Promise<Reply>((resolve) => {
      this.#waiting = resolve;
      this.#child.send(request);
    });
    this.#child.unref();
    this.#child.channel?.unref();
    if ('error' in reply) throw new Error(reply.error);
    // A received array is a view of the whole message.
    return reply.vector.slice();
  }

  stop(reason = 'it was stopped'): void {
    this.#ended ??= reason;
    this.#child.kill('SIGKILL');
    this.#waiting?.({ error: this.#ended });
  }
}
