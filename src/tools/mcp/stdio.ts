// The SDK's own transport passes on the bot's variables, drops the exit status, and ends only the first process,
// which under npx or a shell is not the server.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { type Clock, SECOND, sleep } from '../../base/clock.ts';
import { codeOf } from '../../base/errors.ts';
import { proxyVariables } from '../../base/network/proxies.ts';
import { type Program, ServerProblem } from './server.ts';

const KEPT_STDERR = 16_000;

export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  stderr = '';
  /** Why it ended. */
  ending: unknown;
  readonly #program: Program;
  readonly #clock: Clock;
  readonly #gone = new AbortController();
  #child: ChildProcessWithoutNullStreams | undefined;

  constructor(program: Program, clock: Clock) {
    this.#program = program;
    this.#clock = clock;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd, home } = this.#program;
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
      throw new ServerProblem((words) => words.noFolder(cwd));
    // Servers keep logins and state under HOME, so each client's has its own.
    const variables = { PATH: process.env.PATH, HOME: home, ...proxyVariables(env), ...env };
    const child = spawn(command, args, { cwd, env: variables, detached: true });
    this.#child = child;
    await once(child, 'spawn').catch((error: unknown) => {
      throw codeOf(error) === 'ENOENT' ? new ServerProblem((words) => words.noProgram(command)) : error;
    });
    const buffer = new ReadBuffer();
    child.stdout.on('data', (chunk: Buffer) => this.#read(buffer, chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-KEPT_STDERR);
    });
    // A broken pipe is followed by the exit, which says more.
    child.stdin.on('error', () => {});
    child.on('exit', (code, signal) => {
      this.ending ??= new ServerProblem((words) => words.exited(String(signal ?? code)));
      this.#signal('SIGKILL');
      // A process that has left the group may hold the pipes open.
      void sleep(this.#clock, SECOND, this.#gone.signal).then(() => {
        child.stdout.destroy();
        child.stderr.destroy();
      });
    });
    child.on('close', () => {
      this.#gone.abort();
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    if (!this.#child?.pid) return;
    this.#child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await sleep(this.#clock, SECOND / 2, this.#gone.signal);
      if (!this.#gone.signal.aborted) this.#signal(signal);
    }
  }

  #read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch (tooLong) {
      this.ending ??= tooLong;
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

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#child?.pid) process.kill(-this.#child.pid, signal);
    } catch {
      // The group is empty.
    }
  }
}
