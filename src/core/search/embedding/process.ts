import { askChild, ChildExitError, forkScript } from '../../subprocess/fork.ts';
import { messageOf } from '../../util/errors.ts';
import type { Reply, Request } from './embedding-child.ts';

/** Sends the model's child process one request at a time. An idle child does not keep this process alive. */
export class ModelProcess {
  readonly #child = forkScript(import.meta.url, 'embedding-child', {
    nodeOptions: ['--expose-gc', '--max-semi-space-size=2'],
  });
  #ended: string | undefined;

  constructor() {
    this.#child.on('error', (error) => this.stop(error.message));
    this.#child.on('exit', (code, signal) => this.stop(new ChildExitError(code, signal).message));
  }

  get running(): boolean {
    return this.#ended === undefined;
  }

  async ask(request: Request): Promise<Float32Array> {
    if (!this.running) throw new Error(this.#ended);
    this.#child.ref();
    this.#child.channel?.ref();
    const reply = await askChild<Reply>(this.#child, request).catch((error: unknown) => ({
      error: this.#ended ?? messageOf(error),
    }));
    this.#child.unref();
    this.#child.channel?.unref();
    if ('error' in reply) throw new Error(reply.error);
    // A received array is a view of the whole message.
    return reply.vector.slice();
  }

  stop(reason = 'it was stopped'): void {
    this.#ended ??= reason;
    this.#child.kill('SIGKILL');
  }
}
