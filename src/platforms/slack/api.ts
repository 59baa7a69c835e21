// Slack's Web API with no retries and a timeout. The SDK's defaults could post a message twice, or wait for ever.

import { type Logger, LogLevel, WebClient, type WebClientOptions } from '@slack/web-api';
import { type Clock, MINUTE, SECOND } from '../../core/util/clock.ts';
import { proxyErrorIn } from '../../core/util/errors.ts';
import type { Log } from '../../core/util/log.ts';
import { REDACTED, redact } from '../../core/util/secrets.ts';
import { deadline } from '../../core/util/timeout.ts';
import { SlackFailure, toSlackFailure } from './failure.ts';

export interface SlackOptions {
  botToken: string;
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
}

export interface Identity {
  user: string;
  bot?: string;
  team?: string;
  url: string;
}

const CALL_TIMEOUT = 10 * SECOND;
const UPLOAD_TIMEOUT = 2 * MINUTE;

/** The SDK's debug lines hold whole messages and socket tickets, so they are dropped. */
function sdkLogger(options: SlackOptions, log: Log | undefined): Logger {
  const hide = (text: string, token?: string) => (token ? text.replaceAll(token, REDACTED) : text);
  const warn = (...parts: unknown[]) =>
    log?.warn(
      { from: 'slack-sdk' },
      [options.botToken, options.appToken].reduce<string>(hide, redact(parts.join(' '))),
    );
  const ignore = () => {};
  return {
    debug: ignore,
    info: ignore,
    warn,
    error: warn,
    setLevel: ignore,
    setName: ignore,
    getLevel: () => LogLevel.WARN,
  };
}

export class SlackApi {
  readonly logger: Logger;
  /** Set while Slack rejects the bot token. */
  tokenProblem: string | undefined;
  private readonly client: WebClient;
  private readonly stopping = new AbortController();
  private self: Promise<Identity> | undefined;

  constructor(
    private readonly options: SlackOptions,
    private readonly clock: Clock,
    log?: Log,
  ) {
    this.logger = sdkLogger(options, log);
    this.client = new WebClient(options.botToken, this.clientOptions());
  }

  /** Returns a new object each time, because the SDK mutates it. */
  clientOptions(): WebClientOptions {
    return {
      ...(this.options.apiUrl && { slackApiUrl: this.options.apiUrl }),
      logger: this.logger,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      fetch: (url, init) => this.fetch(url, init as RequestInit),
    };
  }

  /** Fails with a `SlackFailure`. */
  async call<Result>(request: (client: WebClient) => Promise<Result>): Promise<Result> {
    try {
      const result = await request(this.client);
      this.tokenProblem = undefined;
      return result;
    } catch (error) {
      const failure = toSlackFailure(error);
      if (failure.isBadToken) this.tokenProblem = `Slack rejects SLACK_BOT_TOKEN (${failure.code})`;
      throw failure;
    }
  }

  identity(): Promise<Identity> {
    this.self ??= this.call(async (client) => {
      const { user_id, bot_id, team_id, url } = await client.auth.test();
      if (!user_id) throw new SlackFailure('later', 'Slack did not say who the bot is');
      return { user: user_id, bot: bot_id, team: team_id, url: url ?? 'https://slack.com/' };
    }).catch((error: SlackFailure) => {
      this.self = undefined;
      throw error.isPermanent ? new SlackFailure('later', error.message, error.code) : error;
    });
    return this.self;
  }

  /** Posts an ephemeral message to a response URL. Returns whether Slack accepted it. */
  async respond(url: string, message: object): Promise<boolean> {
    const body = JSON.stringify({ ...message, response_type: 'ephemeral', replace_original: false });
    try {
      const headers = { 'content-type': 'application/json' };
      const response = await this.fetch(url, { method: 'POST', headers, body, redirect: 'manual' });
      return response.ok && !/"ok":\s*false/.test(await response.text());
    } catch {
      return false;
    }
  }

  close(): void {
    this.stopping.abort(new Error('stopping'));
  }

  private async fetch(url: string | URL, init: RequestInit): Promise<Response> {
    if (this.stopping.signal.aborted) throw new SlackFailure('later', 'The Slack connection is stopped');
    const timeout = init.body instanceof FormData ? UPLOAD_TIMEOUT : CALL_TIMEOUT;
    const { signal, cancel } = deadline(this.clock, timeout, this.stopping.signal);
    try {
      const response = await fetch(url, { ...init, signal });
      // Read here, so that the time limit covers the body too.
      const body = await response.text();
      const headers = new Headers(response.headers);
      if (response.status === 429 && !/^\d+$/.test(headers.get('retry-after') ?? '')) headers.set('retry-after', '5');
      return new Response(body || null, { status: response.status, headers });
    } catch (error) {
      const proxyError = proxyErrorIn(error);
      throw proxyError ? new SlackFailure('later', `Slack could not be reached (${proxyError.message})`) : error;
    } finally {
      cancel();
    }
  }
}
