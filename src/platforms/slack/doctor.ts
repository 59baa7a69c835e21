import { WebClient } from '@slack/web-api';
import { systemClock } from '../../core/util/clock.ts';
import type { Finding } from '../../core/util/errors.ts';
import { type Address, localId, platformOf } from '../../core/util/ids.ts';
import { SlackApi, type SlackOptions } from './api.ts';
import { toSlackFailure } from './failure.ts';
import { isPerson } from './lookup.ts';
import { SCOPES } from './manifest.ts';

const BOT_TOKEN_FIX = "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) on the app's OAuth & Permissions page.";
const APP_TOKEN_FIX =
  'Under Basic Information > App-Level Tokens, make a token (xapp-…) with connections:write, and set SLACK_APP_TOKEN.';
const SCOPE_FIX = 'Paste the output of `steward slack manifest` under App Manifest, then reinstall the app.';
const NETWORK_FIX = 'Check the network, and SLACK_API_URL if it is set, then try again.';

const ok = (subject: string, detail: string): Finding => ({ level: 'ok', subject, detail });
const problem = (subject: string, detail: string, fix: string): Finding => ({ level: 'problem', subject, detail, fix });

function failed(subject: string, error: unknown, fix: string): Finding {
  const failure = toSlackFailure(error);
  return problem(subject, failure.message, failure.isBadToken || failure.isPermanent ? fix : NETWORK_FIX);
}

function checkScopes(granted: string[] | undefined): Finding {
  const subject = 'Slack scopes';
  if (!granted) return { level: 'warning', subject, detail: 'not checked: Slack did not list them', fix: SCOPE_FIX };
  const missing = Object.entries(SCOPES).filter(([scope]) => !granted.includes(scope));
  if (!missing.length) return ok(subject, 'all granted');
  return problem(subject, `missing ${missing.map(([scope, use]) => `${scope} (${use})`).join(', ')}`, SCOPE_FIX);
}

async function checkDelivery({ appToken, signingSecret }: SlackOptions, api: SlackApi): Promise<Finding> {
  if (!appToken) {
    const subject = 'Slack delivery';
    if (signingSecret) return ok(subject, 'HTTP; only a request from Slack can test the signing secret');
    return problem(subject, 'neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET is set', APP_TOKEN_FIX);
  }
  try {
    await new WebClient(appToken, api.clientOptions()).apps.connections.open();
    return ok('Slack app token', 'Socket Mode is available');
  } catch (error) {
    return failed('Slack app token', error, APP_TOKEN_FIX);
  }
}

async function checkChannel(api: SlackApi, address: Address, bot: string): Promise<Finding> {
  const subject = `Slack channel ${localId(address)}`;
  const invite = `Type /invite @${bot} in the channel.`;
  try {
    const { channel } = await api.call((client) => client.conversations.info({ channel: localId(address) }));
    const name = channel?.name ? `#${channel.name}` : 'it';
    if (channel?.is_archived) return problem(subject, `${name} is archived`, 'Unarchive it, or stop mapping it.');
    if (!channel?.is_member && !channel?.is_im) return problem(subject, `the bot is not in ${name}`, invite);
    return ok(subject, `the bot is in ${name}${channel.is_ext_shared ? ', a Slack Connect channel' : ''}`);
  } catch (error) {
    const wrongId = `Check the id at the foot of the channel's details. If it is private: ${invite}`;
    return failed(subject, error, toSlackFailure(error).code === 'missing_scope' ? SCOPE_FIX : wrongId);
  }
}

export async function checkSlack(options: SlackOptions, channels: Address[]): Promise<Finding[]> {
  const api = new SlackApi(options, systemClock);
  const delivery = await checkDelivery(options, api);
  const subject = 'Slack bot token';
  if (/^(?:xapp|xoxp)-/.test(options.botToken)) {
    return [problem(subject, 'this is an app-level or user token, not a bot token', BOT_TOKEN_FIX), delivery];
  }
  try {
    const self = await api.call((client) => client.auth.test());
    const bot = self.user ?? 'Steward';
    const findings = [
      ok(subject, `signed in as @${bot}${self.team ? ` in ${self.team}` : ''}`),
      delivery,
      checkScopes(self.response_metadata?.scopes),
    ];
    for (const address of new Set(channels)) {
      if (platformOf(address) !== 'slack' || isPerson(localId(address))) continue;
      findings.push(await checkChannel(api, address, bot));
    }
    return findings;
  } catch (error) {
    return [failed(subject, error, BOT_TOKEN_FIX), delivery];
  }
}
