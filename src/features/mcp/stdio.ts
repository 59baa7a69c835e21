// The stdio transport. The SDK's own passes on the bot's variables, drops the exit status, and kills only the first
// process, which under npx or a shell is not the server.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { killGroup, spawnConfined } from '../../core/subprocess/confine.ts';
import { type Clock, SECOND, sleep } from '../../core/util/clock.ts';
import { resolveLaunch } from './launch.ts';
import { type Program, ServerProblem } from './server.ts';

const MAX_STDERR = 16_000;

export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  stderr = '';
  /** Why the program ended. */
  exitReason: unknown;
  readonly #program: Program;
  readonly #clock: Clock;
  readonly #exited = new AbortController();
  #child: ChildProcess | undefined;
  #closed = false;

  constructor(program: Program, clock: Clock) {
    this.#program = program;
    this.#clock = clock;
  }

  async start(): Promise<void> {
    const { args, cwd } = this.#program;
    const { file, env, view } = await resolveLaunch(this.#program);
    if (this.#closed) throw new Error('it was closed');
    const child = spawnConfined(file, args, view, { cwd, env, stdio: ['pipe', 'pipe', 'pipe'] });
    this.#child = child;
    await once(child, 'spawn');
    const buffer = new ReadBuffer();
    child.stdout?.on('data', (chunk: Buffer) => this.#read(buffer, chunk));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-MAX_STDERR);
    });
    // A broken pipe is ignored, because the exit that follows gives a better error.
    child.stdin?.on('error', () => {});
    child.on('exit', (code, signal) => {
      this.exitReason ??= new ServerProblem((messages) => messages.exited(String(signal ?? code)));
      this.#signal('SIGKILL');
      // A process that has left the group may hold the pipes open.
      void sleep(this.#clock, SECOND, this.#exited.signal).then(() => {
        child.stdout?.destroy();
        child.stderr?.destroy();
      });
    });
    child.on('close', () => {
      this.#exited.abort();
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (!this.#child?.pid) return;
    this.#child.stdin?.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await sleep(this.#clock, SECOND / 2, this.#exited.signal);
      if (!this.#exited.signal.aborted) this.#signal(signal);
    }
  }

  #read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch (tooLong) {
      this.exitReason ??= tooLong;
      this.#signal('SIGKILL');
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers log to stdout. Such a line is skipped.
      }
    }
  }

  #signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    if (this.#child) killGroup(this.#child, signal);
  }
}
