import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Update } from 'grammy/types';
import type { Webhook } from '../../core/chat/platform.ts';
import { textResponse } from '../../core/http/route.ts';
import { UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import type { Log } from '../../core/util/log.ts';
import { parseJson } from '../../core/util/text.ts';
import type { TelegramOptions } from './api.ts';

export const WEBHOOK_PATH = '/telegram/webhook';

export function webhookSettings({ token, webhookUrl: url, webhookSecret }: TelegramOptions) {
  if (!url) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new UserError(`TELEGRAM_WEBHOOK_URL must be a full URL, such as https://bot.example.com${WEBHOOK_PATH}`);
  }
  const secret = webhookSecret || createHmac('sha256', token).update('webhook').digest('hex');
  if (!/^[\w-]{1,256}$/.test(secret)) {
    throw new UserError('TELEGRAM_WEBHOOK_SECRET may hold up to 256 letters, digits, _ and -, and nothing else');
  }
  return { url, secret };
}

/** `deliver` returns false while the adapter is not ready. Telegram redelivers any update that gets no 2xx. */
export function createWebhook(secret: string, deliver: (update: Update) => boolean, log: Log): Webhook {
  const digest = (value: unknown) => Buffer.from(sha256(String(value ?? '')));
  return {
    path: WEBHOOK_PATH,
    async handle(request) {
      if (!timingSafeEqual(digest(request.headers.get('x-telegram-bot-api-secret-token')), digest(secret)))
        return textResponse(401);
      const update = parseJson(await request.text()) as Update | null | undefined;
      if (!update || !Number.isSafeInteger(update.update_id)) return textResponse(400);
      try {
        return textResponse(deliver(update) ? 200 : 503);
      } catch (err) {
        log.error({ err }, 'a Telegram update could not be stored');
        return textResponse(500);
      }
    },
  };
}
