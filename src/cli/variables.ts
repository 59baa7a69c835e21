import type { Environment } from '../core/config/environment.ts';
import type { CliMessages } from '../core/messages/cli.ts';

const hasSlackReceiver = (env: Environment) => Boolean(env.SLACK_APP_TOKEN || env.SLACK_SIGNING_SECRET);

export const hasSlack = (env: Environment): boolean => Boolean(env.SLACK_BOT_TOKEN) && hasSlackReceiver(env);

export const hasPlatform = (env: Environment): boolean => hasSlack(env) || Boolean(env.TELEGRAM_BOT_TOKEN);

/** What Slack lacks, when some of its variables are set and some are not. */
export function halfSetSlack(env: Environment, say: CliMessages): { detail: string; fix: string } | undefined {
  if (env.SLACK_BOT_TOKEN) return hasSlackReceiver(env) ? undefined : say.noSlackReceiver;
  if (!hasSlackReceiver(env)) return undefined;
  return say.noSlackBotToken(env.SLACK_APP_TOKEN ? 'SLACK_APP_TOKEN' : 'SLACK_SIGNING_SECRET');
}
