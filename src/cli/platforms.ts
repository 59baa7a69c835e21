import type { PlatformAdapter, PlatformHost } from '../core/chat/platform.ts';
import type { Environment } from '../core/config/environment.ts';
import type { Platform } from '../core/util/ids.ts';
import { hasSlack } from './variables.ts';

/** An adapter for each platform that is set up. Each can send at once, and receives only after `start`. */
export async function platformAdapters(
  env: Environment,
  hostFor: (platform: Platform) => PlatformHost,
): Promise<PlatformAdapter[]> {
  const channels: PlatformAdapter[] = [];
  if (env.TELEGRAM_BOT_TOKEN) {
    const { createTelegramAdapter: createTelegramChannel } = await import('../platforms/telegram/adapter.ts');
    const webhook = { webhookUrl: env.TELEGRAM_WEBHOOK_URL, webhookSecret: env.TELEGRAM_WEBHOOK_SECRET };
    channels.push(
      createTelegramChannel(
        { token: env.TELEGRAM_BOT_TOKEN, apiRoot: env.TELEGRAM_API_ROOT, ...webhook },
        hostFor('telegram'),
      ),
    );
  }
  if (env.SLACK_BOT_TOKEN && hasSlack(env)) {
    const { createSlackAdapter: createSlackChannel } = await import('../platforms/slack/adapter.ts');
    const receiver = { appToken: env.SLACK_APP_TOKEN, signingSecret: env.SLACK_SIGNING_SECRET };
    channels.push(
      createSlackChannel({ botToken: env.SLACK_BOT_TOKEN, apiUrl: env.SLACK_API_URL, ...receiver }, hostFor('slack')),
    );
  }
  return channels;
}
