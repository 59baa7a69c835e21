// Only the process that holds a home's lock writes to it. A CLI command sends its work to that process as a request,
// through the control socket. When no bot runs, the command takes the lock and runs the same handler itself.

import type { z } from 'zod';
import type { AdminApp } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import { cliMessages } from '../messages/cli.ts';
import { shardMessages } from '../messages/shards.ts';
import type { Search } from '../search/search.ts';
import type { ClientContext } from '../tools/tool.ts';
import { UserError } from '../util/errors.ts';
import { TERMINAL } from '../util/ids.ts';

/** The process that holds the lock. */
export interface LockOwner {
  app: AdminApp;
  search: Search;
  contextFor(client: Client): ClientContext;
  /** Set when no bot is running: no timers fire, and the person is at this process's terminal. */
  alone?: { showProgress(markdown: string): void };
}

/** Whoever runs a CLI command acts as an operator. */
export const TERMINAL_OPERATOR = { id: TERMINAL, name: 'Operator', outsider: false };

/** A request over the control socket. Its input and result travel as JSON. */
export interface ControlRequest<Input = unknown, Result = unknown> {
  name: string;
  input: z.ZodType<Input>;
  /** It changes configuration, of which a worker has only a copy. */
  gatewayOnly?: boolean;
  run(owner: LockOwner, input: Input): Result;
}

/** Infers the types of the input and the result. */
export const defineRequest = <Input, Result>(request: ControlRequest<Input, Result>) => request;

export type SendRequest = <Input, Result>(
  request: ControlRequest<Input, Result>,
  input: Input,
) => Promise<Awaited<Result>>;

/** Fails with the reason if the client is unknown, or its data is on another shard. */
export function requireClient(app: AdminApp, id: string): Client {
  const client = app.client(id);
  if (client) return client;
  const { install, clients } = app.settings;
  if (!clients.has(id)) throw new UserError(cliMessages[install.language].unknownClient(id, [...clients.keys()]));
  const [messages, shard] = [shardMessages[install.language], app.placement.of(id)];
  if (app.placement.isMoving(id)) throw new UserError(messages.moving(id));
  throw new UserError(shard ? messages.elsewhere(id, shard) : messages.notHere(id));
}
