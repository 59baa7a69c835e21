// Only the process that holds a home's lock writes to it. Any other asks that process through the control socket.

import { languageOf } from '../core/cli/language.ts';
import type { Environment } from '../core/config/environment.ts';
import { cliMessages } from '../core/messages/cli.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { type Lock, tryLock } from '../core/store/lock.ts';
import { SECOND, sleep, systemClock } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { type Connection, connectControl } from './control.ts';
import type { Owner, openOwner, requests } from './requests.ts';

type Requests = typeof requests;

/** How long an owner may go without a socket: a bot that is starting or stopping, or a command that writes. */
const TIMEOUT_MS = 15 * SECOND;

/** The lock on a home that exists, or else a connection to the bot that holds it. */
export async function claimHome(home: string): Promise<{ lock: Lock } | { bot: Connection }> {
  const deadline = systemClock.now() + TIMEOUT_MS;
  for (;;) {
    const lock = tryLock(home);
    if (lock) return { lock };
    const bot = await connectControl(home);
    if (bot) return { bot };
    if (systemClock.now() > deadline) throw new UserError(cliMessages[languageOf(home)].homeBusy(home));
    await sleep(systemClock, 100);
  }
}

/** They change configuration, of which a worker has only a copy. */
const GATEWAYS_OWN: (keyof Requests)[] = ['pair', 'invite', 'pause', 'adoptClient', 'eraseClient', 'moveIn'];

export async function answerRequest(owner: Owner, name: string, input: unknown): Promise<unknown> {
  const { requests } = await import('./requests.ts');
  if (!Object.hasOwn(requests, name)) {
    throw new UserError(`The running bot does not know the request "${name}". Restart it after an upgrade.`);
  }
  const { placement, settings } = owner.registry;
  if (placement.isWorker && (GATEWAYS_OWN as string[]).includes(name))
    throw new UserError(shardMessages[settings.install.language].gatewaysToDo);
  return (requests[name as keyof Requests] as (owner: Owner, input: unknown) => unknown)(owner, input);
}

type Input<Name extends keyof Requests> = Parameters<Requests[Name]>[1];
type Result<Name extends keyof Requests> = Awaited<ReturnType<Requests[Name]>>;
export type Call = <Name extends keyof Requests>(name: Name, input: Input<Name>) => Promise<Result<Name>>;

/** Runs `requests`, one at a time, in the running bot. Once none runs, it keeps the lock and runs the rest here. */
export async function withOwner<T>(home: string, env: Environment, use: (call: Call) => Promise<T>): Promise<T> {
  let lock: Lock | undefined;
  let owner: ReturnType<typeof openOwner> | undefined;
  const call = async (name: string, input: unknown): Promise<unknown> => {
    const claim = lock ? { lock } : await claimHome(home);
    if ('bot' in claim) {
      const answer = await claim.bot.request(name, input);
      if (!answer) throw new UserError(cliMessages[languageOf(home)].noAnswer);
      return answer.result;
    }
    lock = claim.lock;
    owner ??= (await import('./requests.ts')).openOwner(home, env);
    return answerRequest(owner, name, input);
  };
  try {
    return await use(call as Call);
  } finally {
    try {
      await owner?.close();
    } finally {
      lock?.release();
    }
  }
}

export const callOwner = <Name extends keyof Requests>(
  home: string,
  env: Environment,
  name: Name,
  input: Input<Name>,
): Promise<Result<Name>> => withOwner(home, env, (call) => call(name, input));
