import type { UserFromGetMe, WebhookInfo } from 'grammy/types';
import { systemClock } from '../../core/util/clock.ts';
import { type Finding, messageOf, UserError } from '../../core/util/errors.ts';
import { isBadToken, TelegramApi, type TelegramOptions } from './api.ts';
import { WEBHOOK_PATH, webhookSettings } from './webhook.ts';

const TOKEN_FIX = 'Send /mybots to @BotFather, choose the bot and API Token, and put it in TELEGRAM_BOT_TOKEN.';

/** Makes only read calls, so it is safe while the bot runs. */
export async function checkTelegram(options: TelegramOptions): Promise<Finding[]> {
  const subject = 'Telegram token';
  if (!/^\d+:[\w-]+$/.test(options.token.trim())) {
    return [{ level: 'problem', subject, detail: 'It is not of the form 123456:ABC…', fix: TOKEN_FIX }];
  }
  const api = new TelegramApi(options, systemClock);
  try {
    const me = await api.call('getMe');
    const info = await api.call('getWebhookInfo');
    return [
      { level: 'ok', subject, detail: `The bot is @${me.username}.` },
      { subject: 'Telegram groups', ...checkGroups(me) },
      { subject: 'Telegram webhook', ...checkDelivery(options, info) },
    ];
  } catch (error) {
    if (isBadToken(error)) return [{ level: 'problem', subject, detail: 'Telegram refuses it.', fix: TOKEN_FIX }];
    const fix = 'Check the network, and TELEGRAM_API_ROOT if it is set.';
    return [{ level: 'problem', subject: 'Telegram', detail: messageOf(error), fix }];
  }
}

function checkGroups(me: UserFromGetMe): Omit<Finding, 'subject'> {
  if (me.can_join_groups === false) {
    const fix = 'Send /setjoingroups to @BotFather and choose Enable.';
    return { level: 'warning', detail: 'The bot cannot be added to groups.', fix };
  }
  if (me.can_read_all_group_messages) return { level: 'ok', detail: 'Privacy mode is off.' };
  return {
    level: 'warning',
    detail: 'Privacy mode is on, so in groups the bot may see only commands and replies.',
    fix: 'Send /setprivacy to @BotFather, choose Disable, then remove the bot from each group and add it again.',
  };
}

function checkDelivery(options: TelegramOptions, info: WebhookInfo): Omit<Finding, 'subject'> {
  try {
    webhookSettings(options);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { level: 'problem', detail: error.message, fix: 'Correct it in .env, or remove it.' };
  }
  const url = options.webhookUrl;
  if (!url && !info.url) return { level: 'ok', detail: 'None is set; the bot polls.' };
  if (!url) {
    return {
      level: 'warning',
      detail: 'A webhook is set, and Steward removes it when it starts to poll.',
      fix: 'If another program uses this bot, make a new bot for Steward. Otherwise start Steward.',
    };
  }
  if (!options.apiRoot && !/^https:\/\/[^/:]+(?::(?:443|80|88|8443))?(?:\/|$)/i.test(url)) {
    const detail = 'Telegram delivers only by HTTPS, on port 443, 80, 88 or 8443.';
    return { level: 'problem', detail, fix: 'Change TELEGRAM_WEBHOOK_URL, or remove it to poll.' };
  }
  if (info.url !== url) {
    const detail = 'Telegram does not deliver to TELEGRAM_WEBHOOK_URL yet.';
    return { level: 'warning', detail, fix: 'Start Steward, which registers it.' };
  }
  if (!info.last_error_message || !info.pending_update_count) return { level: 'ok', detail: 'It is registered.' };
  return {
    level: 'problem',
    detail: `${info.pending_update_count} updates are waiting. Telegram says: ${info.last_error_message}`,
    fix: `Check that Steward runs and that the URL reaches ${WEBHOOK_PATH} on STEWARD_PORT with a valid certificate.`,
  };
}
