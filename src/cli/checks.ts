// The checks that `doctor`, `init` and a first `start` share. Each loads its SDK only when it has something to check.

import type { Environment } from '../core/config/environment.ts';
import type { Settings } from '../core/config/settings.ts';
import type { CliMessages } from '../core/messages/cli.ts';
import { type Finding, messageOf } from '../core/util/errors.ts';
import { platformOf } from '../core/util/ids.ts';
import { redact } from '../core/util/secrets.ts';
import { checkAnthropic, checkProviders } from './models.ts';
import { halfSetSlack } from './variables.ts';

export type Check = (env: Environment, settings: Settings, say: CliMessages, home: string) => Promise<Finding[]>;

/** A check that could not run is a problem, and does not hide the others. */
const guarded =
  (subject: string, check: Check): Check =>
  (env, settings, say, home) =>
    check(env, settings, say, home).catch((error: unknown) => [
      { level: 'problem', subject, ...say.checkFailed(messageOf(error)) },
    ]);

export const modelFindings = guarded('Anthropic', checkAnthropic);

export const providerFindings = guarded('Providers', checkProviders);

export const slackFindings = guarded('Slack', async (env, { install, clients }, say) => {
  const lacking = halfSetSlack(env, say);
  if (lacking) return [{ level: 'problem', subject: 'Slack', ...lacking }];
  if (!env.SLACK_BOT_TOKEN) return [];
  const { checkSlack } = await import('../platforms/slack/doctor.ts');
  const mapped = [...clients.values()].flatMap((one) => [...one.channels, ...one.shared_channels, one.review_channel]);
  const channels = [...new Set([install.review_channel, ...mapped])].filter((channel) => channel !== undefined);
  return checkSlack(
    {
      botToken: env.SLACK_BOT_TOKEN,
      appToken: env.SLACK_APP_TOKEN,
      signingSecret: env.SLACK_SIGNING_SECRET,
      apiUrl: env.SLACK_API_URL,
    },
    channels.filter((channel) => platformOf(channel) === 'slack'),
  );
});

export const telegramFindings = guarded('Telegram', async (env) => {
  if (!env.TELEGRAM_BOT_TOKEN) return [];
  const { checkTelegram } = await import('../platforms/telegram/doctor.ts');
  return checkTelegram({
    token: env.TELEGRAM_BOT_TOKEN,
    apiRoot: env.TELEGRAM_API_ROOT,
    webhookUrl: env.TELEGRAM_WEBHOOK_URL,
    webhookSecret: env.TELEGRAM_WEBHOOK_SECRET,
  });
});

export const queueFindings = guarded('Redis', async (env, _settings, say) => {
  if (!env.REDIS_URL) return [{ level: 'ok', subject: 'Redis', detail: say.embeddedQueue }];
  return (await import('../core/queue/doctor.ts')).checkRedis(env.REDIS_URL);
});

export const shardFindings = guarded('Shards', async (_env, settings, _say, home) =>
  (await import('../cluster/doctor.ts')).checkShards(home, settings),
);

export const hasProblem = (findings: Finding[]): boolean => findings.some(({ level }) => level === 'problem');

const MARKS = { ok: '✓', warning: '!', problem: '✗' };

export const describeFinding = ({ level, subject, detail, fix }: Finding, say: CliMessages): string =>
  redact(`${MARKS[level]} ${subject}: ${detail}${fix ? `\n    ${say.fix(fix)}` : ''}`);
