// The control socket: one JSON value a line. Whoever can open it is an operator, so its mode is 600.

import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { codeOf, messageOf, UserError } from '../core/util/errors.ts';
import type { Log } from '../core/util/log.ts';
import { fieldsOf } from '../core/util/loose-json.ts';
import { parseJson } from '../core/util/text.ts';
import type { Attach, Attachment, Input, Update } from '../platforms/terminal/adapter.ts';

const SOCKET_FILE = 'steward.sock';
/** macOS allows 103 bytes and Linux 107, and a longer path may be cut short in silence. */
const MAX_SOCKET_PATH = 100;
const MAX_LINE = 32 * 2 ** 20;

type Answer = { result: unknown } | { error: string; usersFault: boolean };

interface ControlHandlers {
  attach: Attach;
  request(name: string, input: unknown): Promise<unknown>;
}

/** For a home with a long path, goes through a short symlink, which is removed once the socket is open. */
async function withSocketPath<T>(home: string, use: (file: string) => Promise<T>): Promise<T> {
  const file = path.join(home, SOCKET_FILE);
  if (Buffer.byteLength(file) <= MAX_SOCKET_PATH) return use(file);
  const folder = fs.mkdtempSync(path.join(tmpdir().length < 60 ? tmpdir() : '/tmp', 'steward-'));
  const link = path.join(folder, 'home');
  fs.symlinkSync(path.resolve(home), link);
  try {
    return await use(path.join(link, SOCKET_FILE));
  } finally {
    fs.unlinkSync(link);
    fs.rmdirSync(folder);
  }
}

function write(socket: net.Socket, value: unknown): void {
  if (socket.writable) socket.write(`${JSON.stringify(value)}\n`);
}

/** Closes the connection on a line that is not JSON or is too long. */
function readJsonLines(socket: net.Socket, onMessage: (value: unknown) => void, maxLength = Infinity): void {
  let partial = '';
  socket.setEncoding('utf8').on('data', (data: string) => {
    if (socket.writableEnded && maxLength < Infinity) return;
    const lines = data.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) {
      const value = parseJson(line);
      if (value === undefined) return void socket.destroy();
      onMessage(value);
    }
    if (partial.length <= maxLength) return;
    partial = '';
    write(socket, { kind: 'closed', error: `The request is larger than ${maxLength / 2 ** 20} MB.`, usersFault: true });
    socket.end();
  });
}

function toInput(value: unknown): Input | undefined {
  const { kind, text, name, args, action, input } = fieldsOf(value);
  if (kind === 'message' && typeof text === 'string') return { kind, text };
  if (kind === 'command' && typeof name === 'string' && typeof args === 'string') return { kind, name, args };
  if (kind !== 'press' || typeof action !== 'string') return undefined;
  return typeof input === 'string' ? { kind, action, input } : { kind, action };
}

function serveConnection(socket: net.Socket, bot: ControlHandlers, log: Log): void {
  let chat: Attachment | undefined;
  const answer = async (name: string, input: unknown): Promise<Answer> => {
    try {
      return { result: (await bot.request(name, input)) ?? null };
    } catch (error) {
      const usersFault = error instanceof UserError;
      if (!usersFault) log.error({ err: error, request: name }, 'control request failed');
      return { error: messageOf(error), usersFault };
    }
  };
  for (const event of ['end', 'error', 'close']) socket.on(event, () => chat?.detach());
  const onMessage = (value: unknown) => {
    const { kind, name, input } = fieldsOf(value);
    const typed = toInput(value);
    if (chat && typed) chat.send(typed);
    else if (!chat && kind === 'attach') chat = bot.attach((update) => write(socket, update));
    else if (kind === 'request' && typeof name === 'string') void answer(name, input).then((a) => write(socket, a));
    else socket.destroy();
  };
  readJsonLines(socket, onMessage, MAX_LINE);
}

/** Call it only while holding the home's lock, so that any existing socket file is known to be stale. */
export async function serveControl(home: string, bot: ControlHandlers, log: Log): Promise<{ close(): void }> {
  const file = path.join(home, SOCKET_FILE);
  const sockets = new Set<net.Socket>();
  const server = net.createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    serveConnection(socket, bot, log);
  });
  fs.rmSync(file, { force: true });
  await withSocketPath(home, (address) => {
    // The file is made during `listen`, and must not be open to others even until the chmod.
    const mask = process.umask(0o077);
    server.listen(address);
    process.umask(mask);
    return once(server, 'listening');
  });
  fs.chmodSync(file, 0o600);
  server.on('error', (error) => log.error({ err: error }, 'control socket failed'));
  return {
    close() {
      server.close();
      for (const socket of sockets) socket.destroySoon();
      fs.rmSync(file, { force: true });
    },
  };
}

/** One connection to a running bot, good for one request or one chat. */
export interface Connection {
  /** Undefined when the bot went away without answering. */
  request(name: string, input: unknown): Promise<{ result: unknown } | undefined>;
  attach: Attach;
  close(): void;
}

/** Undefined when no bot is listening. */
export async function connectControl(home: string): Promise<Connection | undefined> {
  const socket = new net.Socket();
  try {
    await withSocketPath(home, (address) => once(socket.connect(address), 'connect'));
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
  // An error is always followed by `close`, so only that is handled.
  const closed = new Promise<undefined>((resolve) =>
    socket.on('error', () => {}).on('close', () => resolve(undefined)),
  );
  return {
    async request(name, input) {
      write(socket, { kind: 'request', name, input });
      const reply = new Promise<Answer>((resolve) => readJsonLines(socket, (value) => resolve(value as Answer)));
      const answer = await Promise.race([closed, reply]);
      socket.destroy();
      if (answer && 'error' in answer) throw new (answer.usersFault ? UserError : Error)(answer.error);
      return answer;
    },
    attach(show) {
      let attached = true;
      const forward = (update: Update) => attached && show(update);
      readJsonLines(socket, (value) => forward(value as Update));
      void closed.then(() => forward({ kind: 'closed' }));
      write(socket, { kind: 'attach' });
      return {
        send: (input) => write(socket, input),
        detach() {
          attached = false;
          socket.destroySoon();
        },
      };
    },
    close: () => void socket.destroy(),
  };
}
