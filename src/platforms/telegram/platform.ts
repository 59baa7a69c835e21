import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import type { Environment } from '../../core/config/environment.ts';
import { telegramMessages } from './messages.ts';

const ID = /^-?\d+$/;

const optionsOf = (env: Environment) => ({
  token: env.TELEGRAM_BOT_TOKEN ?? '',
  apiRoot: env.TELEGRAM_API_ROOT,
  webhookUrl: env.TELEGRAM_WEBHOOK_URL,
  webhookSecret: env.TELEGRAM_WEBHOOK_SECRET,
});

export const telegramPlatform: PlatformDefinition = {
  id: 'telegram',
  name: 'Telegram',
  env: {
    credentials: [{ variable: 'TELEGRAM_BOT_TOKEN', flag: 'telegram-token', placeholder: 'TOKEN' }],
    optional: ['TELEGRAM_API_ROOT', 'TELEGRAM_WEBHOOK_URL', 'TELEGRAM_WEBHOOK_SECRET'],
    whereToGet: (language) => telegramMessages[language].whereToGet,
    isSetUp: (env) => Boolean(env.TELEGRAM_BOT_TOKEN),
    serviceUrl: (env) => env.TELEGRAM_API_ROOT ?? 'https://api.telegram.org',
  },
  capabilities: { threads: 'topics', outsiders: 'unlisted', privateReplies: 'dm', backfill: false, commandPrefix: '/' },

  parseId: (text) =>
    ID.test(text)
      ? text
      : { fix: 'Telegram needs a number such as 7001 or -100123, not a name. Send /whoami there to see it.' },
  bareId: ID,
  // A group's id is negative.
  isPerson: (id) => /^\d/.test(id),

  create: async (env, host) => (await import('./adapter.ts')).createTelegramAdapter(optionsOf(env), host),
  doctor: async (env) => (await import('./doctor.ts')).checkTelegram(optionsOf(env)),
  sendFixes(operator, language) {
    const { fixes } = telegramMessages[language];
    return [
      { pattern: /answered (401|404)/, fix: fixes.token, blocksAll: true },
      { pattern: /answered 403|chat not found|PEER_ID_INVALID/i, fix: fixes.startBot(operator), blocksAll: true },
    ];
  },
  // Holds the follow-up questions of buttons.
  sharedStateKey: 'questions',
  chatExport: {
    expected: (language) => telegramMessages[language].expectedExport,
    load: async () => (await import('./export.ts')).readExport,
  },
};
