import { type Invocation, print } from '../../core/cli/command.ts';
import { UserError } from '../../core/util/errors.ts';
import { clip } from '../../core/util/text.ts';

export const EVENTS_PATH = '/slack/events';

/** Each bot scope, and what it is needed for. */
export const SCOPES = {
  'app_mentions:read': 'hearing mentions',
  'channels:history': 'reading public channels',
  'channels:read': 'telling who reads a public channel',
  'chat:write': 'replying',
  commands: 'slash commands',
  'files:read': 'reading attached files',
  'files:write': 'attaching files',
  'groups:history': 'reading private channels',
  'groups:read': 'telling who reads a private channel',
  'im:history': 'reading DMs',
  'im:read': 'finding missed DMs',
  'im:write': 'opening DMs',
  'mpim:history': 'reading group DMs',
  'mpim:read': 'telling whether a group DM is shared',
  'reactions:read': 'counting thumbs on answers',
  'users:read': 'telling members from guests',
};

const COMMANDS = [
  { command: '/remember', description: 'Save a fact for this client', usage_hint: 'Invoices go out on the 1st' },
  { command: '/skills', description: 'List the skills, or show one', usage_hint: '[name]' },
  { command: '/steward', description: 'Run any Steward command', usage_hint: 'help' },
];

function requestUrl(publicUrl: string): string {
  const url = URL.canParse(publicUrl) ? new URL(publicUrl) : undefined;
  if (url?.protocol !== 'https:') {
    throw new UserError(`Slack needs a public https address, such as https://bot.example.com, not "${publicUrl}".`);
  }
  const base = url.origin + url.pathname.replace(/\/+$/, '');
  return base.endsWith(EVENTS_PATH) ? base : base + EVENTS_PATH;
}

/** Slack refuses a manifest whose bot name has anything but ASCII letters, digits, `-`, `_` and `.`. */
function botName(name: string): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9][a-z0-9._-]*/g);
  return words?.join('-').slice(0, 80) ?? 'steward';
}

/** The app's manifest: for HTTP delivery when there is a `publicUrl`, else for Socket Mode. */
export function slackManifest({ name, publicUrl }: { name?: string; publicUrl?: string } = {}): object {
  const url = publicUrl ? requestUrl(publicUrl) : undefined;
  const shownName = clip(name?.trim() || 'Steward', 35);
  return {
    display_information: { name: shownName, description: 'An AI agent that keeps each client apart' },
    features: {
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      bot_user: { display_name: botName(shownName), always_online: true },
      slash_commands: COMMANDS.map((command) => ({ ...command, should_escape: true, ...(url && { url }) })),
    },
    oauth_config: { scopes: { bot: Object.keys(SCOPES) } },
    settings: {
      event_subscriptions: {
        ...(url && { request_url: url }),
        bot_events: [
          'app_mention',
          'member_joined_channel',
          'member_left_channel',
          'message.channels',
          'message.groups',
          'message.im',
          'message.mpim',
          'reaction_added',
          'reaction_removed',
        ],
      },
      interactivity: { is_enabled: true, ...(url && { request_url: url }) },
      socket_mode_enabled: !url,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  };
}

/** `steward slack manifest` */
export async function run({ flags }: Invocation): Promise<undefined> {
  print(JSON.stringify(slackManifest({ name: flags.name, publicUrl: flags.url }), null, 2));
}
