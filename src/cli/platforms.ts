import type { Platform } from '../base/ids.ts';
import type { Channel, ChannelHost } from '../channels/channel.ts';
import type { Environment } from '../clients/environment.ts';
import { hasSlack } from './variables.ts';

/** An adapter for each platform that is set up. Each can send at once, and receives only after `start`. */
export async function platformChannels(
  env: Environment,
  hostFor: (platform: Platform) => ChannelHost,
): Promise<Channel[]> {
  const channels: Channel[] = [];
  if (env.TELEGRAM_BOT_TOKEN) {
    const { createTelegramChannel } = await import('../channels/telegram/index.ts');
    const webhook = { webhookUrl: env.TELEGRAM_WEBHOOK_URL, webhookSecret: env.TELEGRAM_WEBHOOK_SECRET };
    channels.push(
      createTelegramChannel(
        { token: env.TELEGRAM_BOT_TOKEN, apiRoot: env.TELEGRAM_API_ROOT, ...webhook },
        hostFor('telegram'),
      ),
    );
  }
  if (env.SLACK_BOT_TOKEN && hasSlack(env)) {
    const { createSlackChannel } = await import('../channels/slack/index.ts');
    const receiver = { appToken: env.SLACK_APP_TOKEN, signingSecret: env.SLACK_SIGNING_SECRET };
    channels.push(
      createSlackChannel({ botToken: env.SLACK_BOT_TOKEN, apiUrl: env.SLACK_API_URL, ...receiver }, hostFor('slack')),
    );
  }
  return channels;
}
