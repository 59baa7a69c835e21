import { type Invocation, printNotice } from '../../core/cli/command.ts';
import { prepareHome } from '../../core/clients/home.ts';
import { createLog } from '../../core/util/log.ts';
import { claimHome } from '../owner.ts';
import { canChat, chatLog, environmentWithKey, logLevel, openChat } from '../startup.ts';

const SIGNAL_STATUS = { SIGINT: 130, SIGTERM: 143 };

/** Checked here, because after a refused switch the messages would go to whichever client was chosen before. */
async function chosenClient(invocation: Invocation): Promise<string | undefined> {
  const { messages, flags } = invocation;
  if (flags.client === undefined) return undefined;
  const { findClient, inspectSettings } = await import('../../core/cli/settings.ts');
  return findClient(inspectSettings(invocation).settings, flags.client, messages);
}

export async function run(invocation: Invocation): Promise<number> {
  const { home, language, messages } = invocation;
  prepareHome(home);
  const client = await chosenClient(invocation);
  const claim = await claimHome(home);
  if ('bot' in claim) return openChat({ attach: claim.bot.attach, language, client });

  printNotice(messages.home(home));
  const env = await environmentWithKey(invocation);
  const log = canChat() ? chatLog(home, logLevel(env, messages)) : createLog(logLevel(env, messages, 'warn'));
  const { serve, stopSignal } = await import('../serve.ts');
  const stopped = stopSignal().then((signal) => SIGNAL_STATUS[signal]);
  const bot = await serve({ home, env, log, platforms: false });
  try {
    return await Promise.race([stopped, openChat({ attach: bot.attach, language, client })]);
  } finally {
    await bot.stop();
    claim.lock.release();
  }
}
