import { UserError } from '../../base/errors.ts';
import { createLog } from '../../base/log.ts';
import { prepareHome } from '../../clients/home.ts';
import { claimShard } from '../cluster.ts';
import { type Invocation, tell } from '../command.ts';
import { canChat, chatLog, environmentWithKey, logLevel, openChat } from '../host.ts';
import { claimHome } from '../owner.ts';
import { serve, stopSignal } from '../serve.ts';
import { halfSetSlack, hasPlatform } from '../variables.ts';

export async function run(invocation: Invocation): Promise<number> {
  const { home, language, say } = invocation;
  tell(say.home(home));
  const shard = invocation.flags.shard ?? process.env.STEWARD_SHARD;
  if (shard) claimShard(home, shard, language);
  prepareHome(home);
  const claim = await claimHome(home);
  if ('bot' in claim) throw new UserError(say.alreadyRunning);

  const env = await environmentWithKey(invocation);
  const lacking = halfSetSlack(env, say);
  if (lacking) tell(`${lacking.detail} ${lacking.fix}`);
  const chats = !hasPlatform(env) && canChat();
  if (!hasPlatform(env)) tell(chats ? say.chatInstead : say.howToConnect);

  const level = logLevel(env, say);
  const log = chats ? chatLog(home, level) : createLog(level);
  const stopped = stopSignal().then(() => 0);
  const bot = await serve({ home, env, log, platforms: true });
  try {
    return await (chats ? Promise.race([stopped, openChat({ attach: bot.attach, language })]) : stopped);
  } finally {
    await bot.stop();
    claim.lock.release();
  }
}
