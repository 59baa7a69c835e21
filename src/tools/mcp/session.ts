// One connection, from its handshake to its end. The SDK loads with this file.

import {
  type CallToolResult,
  Client,
  InsufficientScopeError,
  type Tool as Listed,
  ProtocolError,
  SdkHttpError,
  type StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { type Clock, DAY, SECOND, sleep } from '../../base/clock.ts';
import { codeOf, messageOf } from '../../base/errors.ts';
import { clip, oneLine } from '../../base/text.ts';
import { packageVersion } from '../../store/files.ts';
import { httpTransport, loginProblem } from './http.ts';
import { type Server, ServerProblem, TimedOut } from './server.ts';
import { ProgramTransport } from './stdio.ts';

const PING_WAIT = 5 * SECOND;
const SHOWN = 400;

export interface Listener {
  listChanged(): void;
  lost(problem: ServerProblem): void;
}

export class Session {
  readonly #server: Server;
  readonly #clock: Clock;
  readonly #listener: Listener;
  readonly #client = new Client({
    name: 'steward',
    version: packageVersion(),
  });
  readonly #transport: ProgramTransport | StreamableHTTPClientTransport;
  readonly #ended = new AbortController();
  #checking: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor(server: Server, clock: Clock, listener: Listener) {
    const { reach } = server;
    this.#server = server;
    this.#clock = clock;
    this.#listener = listener;
    this.#transport = 'url' in reach ? httpTransport(server, reach) : new ProgramTransport(reach, clock);
    this.#client.setNotificationHandler('notifications/tools/list_changed', () => listener.listChanged());
  }

  async open(ms: number): Promise<void> {
    await this.#within(ms, (options) => this.#client.connect(this.#transport, options));
    this.#client.onclose = () => this.fail(new Error('it was closed'));
    // Over HTTP a broken stream is the only sign that the server has gone.
    this.#client.onerror = () => void this.check();
  }

  async list(ms: number): Promise<Listed[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    return (await this.#within(ms, (options) => this.#client.listTools(undefined, { ...options, cacheMode: 'bypass' })))
      .tools;
  }

  /** An error that the server sends is a result. The output schema is not enforced: the action has happened by then. */
  async call(name: string, input: Record<string, unknown>, ms: number, signal: AbortSignal): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: input } } as const;
    try {
      return await this.#within(ms, (options) => this.#client.request(request, options), signal);
    } catch (error) {
      if (signal.aborted || !(error instanceof ProtocolError)) throw error;
      return { isError: true, content: [{ type: 'text', text: this.#server.conceal(error.message) }] };
    }
  }

  /** Ends the session if the server does not answer. Any answer will do, an error included. */
  check(): Promise<void> {
    this.#checking ??= this.#within(PING_WAIT, (options) => this.#client.ping(options))
      .then(
        () => {},
        (error: unknown) => (error instanceof ProtocolError ? undefined : this.fail(error)),
      )
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  fail(error: unknown): void {
    if (this.#ended.signal.aborted) return;
    const problem = this.explain(error);
    void this.close();
    this.#listener.lost(problem);
  }

  explain(error: unknown): ServerProblem {
    const cause = (this.#transport instanceof ProgramTransport && this.#transport.ending) || error;
    if (cause instanceof ServerProblem) return cause;
    const status = cause instanceof SdkHttpError ? cause.status : undefined;
    if (status === 401 || cause instanceof InsufficientScopeError) return loginProblem(this.#server);
    const inner = cause instanceof Error && cause.cause ? (codeOf(cause.cause) ?? messageOf(cause.cause)) : undefined;
    const text = [status && `HTTP ${status}`, messageOf(cause), inner].filter(Boolean).join(', ');
    const shown = clip(oneLine(this.#server.conceal(text)), SHOWN);
    return new ServerProblem((words) => words.failed(shown));
  }

  get stderr(): string {
    if (!(this.#transport instanceof ProgramTransport)) return '';
    // The frames of a stack would push out the line that names the cause.
    return oneLine(this.#server.conceal(this.#transport.stderr).replace(/^[ \t]+at .*$/gm, '')).slice(-SHOWN);
  }

  close(): Promise<void> {
    this.#ended.abort(new Error('it was closed'));
    this.#closing ??= this.#leave().catch(() => {});
    return this.#closing;
  }

  async #leave(): Promise<void> {
    if (!(this.#transport instanceof ProgramTransport)) {
      const told = new AbortController();
      void Promise.allSettled([this.#transport.terminateSession()]).then(() => told.abort());
      await sleep(this.#clock, SECOND, told.signal);
    }
    await this.#transport.close();
  }

  async #within<T>(
    ms: number,
    work: (options: { signal: AbortSignal; timeout: number }) => Promise<T>,
    stop?: AbortSignal,
  ): Promise<T> {
    const limit = new AbortController();
    const done = new AbortController();
    for (const signal of stop ? [stop, this.#ended.signal] : [this.#ended.signal]) {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => limit.abort(signal.reason), { signal: done.signal });
    }
    const aborted = new Promise<never>((_, reject) =>
      limit.signal.addEventListener('abort', () => reject(limit.signal.reason)),
    );
    const cancel = this.#clock.after(ms, () => limit.abort(new TimedOut()));
    try {
      // The SDK's own timer does not follow our clock, so it is set out of the way.
      return await Promise.race([aborted, work({ signal: limit.signal, timeout: 2 * DAY })]);
    } finally {
      cancel();
      done.abort();
    }
  }
}
