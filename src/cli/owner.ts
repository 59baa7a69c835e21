// Only the process that holds a home's lock writes to it. Any other asks that process through the control socket.

import { languageOf } from '../core/cli/language.ts';
import type { ControlRequest, LockOwner, SendRequest } from '../core/cli/request.ts';
import { readEnvironment } from '../core/config/environment.ts';
import { cliMessages } from '../core/messages/cli.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { type Lock, tryLock } from '../core/store/lock.ts';
import { SECOND, sleep, systemClock } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { type Connection, connectControl } from './control.ts';
import type { openOwner } from './open-owner.ts';

/** How long to wait for a lock holder with no socket: a bot that is starting or stopping, or another command. */
const TIMEOUT_MS = 15 * SECOND;

/** Takes the lock on an existing home, or else connects to the bot that holds it. */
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

export async function botIsRunning(home: string): Promise<boolean> {
  const bot = await connectControl(home);
  bot?.close();
  return bot !== undefined;
}

export async function answerRequest(owner: LockOwner, name: string, input: unknown): Promise<unknown> {
  const { features, placement, settings } = owner.app;
  const request = features.collect('requests').find((one) => one.name === name);
  if (!request)
    throw new UserError(`The running bot does not know the request "${name}". Restart it after an upgrade.`);
  if (request.gatewayOnly && placement.isWorker)
    throw new UserError(shardMessages[settings.install.language].gatewaysToDo);
  return request.run(owner, request.input.parse(input));
}

/** Runs requests, one at a time, in the running bot. Once none runs, it keeps the lock and runs the rest here. */
export async function withOwner<T>(home: string, use: (call: SendRequest) => Promise<T>): Promise<T> {
  const env = readEnvironment(home, process.env);
  let lock: Lock | undefined;
  let owner: Awaited<ReturnType<typeof openOwner>> | undefined;
  const call = async ({ name }: ControlRequest, input: unknown): Promise<unknown> => {
    const claim = lock ? { lock } : await claimHome(home);
    if ('bot' in claim) {
      const answer = await claim.bot.request(name, input);
      if (!answer) throw new UserError(cliMessages[languageOf(home)].noAnswer);
      return answer.result;
    }
    lock = claim.lock;
    owner ??= await (await import('./open-owner.ts')).openOwner(home, env);
    return answerRequest(owner, name, input);
  };
  try {
    return await use(call as SendRequest).finally(() => owner?.close());
  } finally {
    lock?.release();
  }
}
