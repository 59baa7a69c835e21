import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import type { Environment } from '../../core/config/environment.ts';
import { slackMessages } from './messages.ts';

const optionsOf = (env: Environment) => ({
  botToken: env.SLACK_BOT_TOKEN ?? '',
  appToken: env.SLACK_APP_TOKEN,
  signingSecret: env.SLACK_SIGNING_SECRET,
  apiUrl: env.SLACK_API_URL,
});

/** The name of the variable that enables receiving, if one is set. */
const receiverIn = (env: Environment) => ['SLACK_APP_TOKEN', 'SLACK_SIGNING_SECRET'].find((name) => env[name]);

export const slackPlatform: PlatformDefinition = {
  id: 'slack',
  name: 'Slack',
  env: {
    credentials: [
      { variable: 'SLACK_BOT_TOKEN', flag: 'slack-bot-token', placeholder: 'TOKEN' },
      { variable: 'SLACK_APP_TOKEN', flag: 'slack-app-token', placeholder: 'TOKEN' },
      { variable: 'SLACK_SIGNING_SECRET', flag: 'slack-signing-secret', placeholder: 'SECRET' },
    ],
    optional: ['SLACK_API_URL'],
    whereToGet: (language) => slackMessages[language].whereToGet,
    async ask({ language, isSet, askVariable, askSecret }): Promise<Record<string, string>> {
      const token = await askVariable('SLACK_BOT_TOKEN');
      if (!token && !isSet) return {};
      const receiver = await askSecret(slackMessages[language].askReceiver(isSet));
      return {
        SLACK_BOT_TOKEN: token,
        [receiver.startsWith('x') ? 'SLACK_APP_TOKEN' : 'SLACK_SIGNING_SECRET']: receiver,
      };
    },
    isSetUp: (env) => Boolean(env.SLACK_BOT_TOKEN && receiverIn(env)),
    missing(env, language) {
      const [messages, receiver] = [slackMessages[language], receiverIn(env)];
      if (env.SLACK_BOT_TOKEN) return receiver ? undefined : messages.noReceiver;
      return receiver ? messages.noBotToken(receiver) : undefined;
    },
    serviceUrl: (env) => env.SLACK_API_URL ?? 'https://slack.com',
  },
  capabilities: {
    threads: 'replies',
    outsiders: 'flagged',
    privateReplies: 'ephemeral',
    backfill: true,
    // Slack does not deliver slash commands that the app has not registered.
    commandPrefix: '!',
  },

  // In lower case, only a digit distinguishes an id from a name such as "general".
  parseId: (text) =>
    /^([A-Z][A-Z\d_]+|[a-zA-Z]\d[a-zA-Z\d]*)$/.test(text)
      ? text.toUpperCase()
      : { fix: 'Slack needs an id such as C0123ABC or U0123ABC, not a name. Send !whoami there to see it.' },
  isPerson: (id) => /^[UW]/.test(id),
  isDmChannel: (id) => id.startsWith('D'),

  create: async (env, host) => (await import('./adapter.ts')).createSlackAdapter(optionsOf(env), host),
  doctor: async (env, channels) => (await import('./doctor.ts')).checkSlack(optionsOf(env), channels),
  sendFixes(operator, language) {
    const { fixes } = slackMessages[language];
    return [
      { pattern: /missing_scope/, fix: fixes.scope },
      {
        pattern: /invalid_auth|not_authed|token_(revoked|expired)|account_inactive|not_allowed_token_type/,
        fix: fixes.token,
        blocksAll: true,
      },
      { pattern: /messages_tab_disabled/, fix: fixes.messagesTab, blocksAll: true },
      {
        pattern: /user_not_(found|visible)|user_disabled|cannot_dm_bot|channel_not_found/,
        fix: fixes.operatorId(operator),
        blocksAll: true,
      },
      { pattern: /file_upload|storage_limit/, fix: fixes.uploadsOff },
    ];
  },
  helpNote: (language) => slackMessages[language].helpNote,
  chatExport: {
    expected: (language) => slackMessages[language].expectedExport,
    load: async () => (await import('./export.ts')).readExport,
  },
  cli: [
    {
      name: 'slack manifest',
      usage: '[--name NAME] [--url URL]',
      help: { en: slackMessages.en.manifestHelp, zh: slackMessages.zh.manifestHelp },
      load: () => import('./manifest.ts'),
    },
  ],
};
