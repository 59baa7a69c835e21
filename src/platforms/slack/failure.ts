// Classifies Slack's errors. The outbox resends after `later` without checking, so an uncertain outcome is `unknown`.
import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';
import { SendError, type SendFailure } from '../../core/chat/platform.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { codeOf, messageOf } from '../../core/util/errors.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip } from '../../core/util/text.ts';

const BAD_TOKEN = /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|not_allowed_token_type)$/;
const BUSY = /^(rate_?limited|service_unavailable|team_added_to_org|org_login_required)$/;
const OUTCOME_UNKNOWN = /^(internal_error|fatal_error|request_timeout|update_failed|unknown_error)$/;
const GONE = /^(message_not_found|cant_update_message|edit_window_closed)$/;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

export class SlackFailure extends SendError {
  constructor(
    failure: SendFailure,
    message: string,
    /** Slack's own name for the error. */
    readonly code = '',
    retryAfterMs?: number,
  ) {
    super(failure, message, retryAfterMs);
  }

  get isBadToken(): boolean {
    return BAD_TOKEN.test(this.code);
  }

  /** Retrying would fail in the same way. */
  get isPermanent(): boolean {
    return this.failure === 'refused' || this.failure === 'gone';
  }
}

function fromPlatformError(data: WebAPIPlatformError['data'] & { needed?: unknown }): SlackFailure {
  const { error: code, needed, response_metadata } = data;
  if (typeof code !== 'string' || !/^\w+$/.test(code)) return new SlackFailure('unknown', 'Slack answered nonsense');
  const details = typeof needed === 'string' ? `needed: ${needed}` : response_metadata?.messages?.join('; ');
  const message = `Slack answered ${code}${details ? ` (${clip(redact(details), 200)})` : ''}`;
  // Retry, so that pending replies are sent once the token has been replaced.
  if (BAD_TOKEN.test(code)) return new SlackFailure('later', message, code, MINUTE);
  if (BUSY.test(code)) return new SlackFailure('later', message, code);
  if (OUTCOME_UNKNOWN.test(code)) return new SlackFailure('unknown', message, code);
  return new SlackFailure(GONE.test(code) ? 'gone' : 'refused', message, code);
}

export function toSlackFailure(error: unknown): SlackFailure {
  if (error instanceof SlackFailure) return error;
  if (error instanceof WebAPIPlatformError) return fromPlatformError(error.data);
  if (error instanceof WebAPIRateLimitedError) {
    return new SlackFailure('later', 'Slack is rate limiting', 'ratelimited', error.retryAfter * SECOND);
  }
  if (error instanceof WebAPIHTTPError) {
    // Slack reports its own errors with HTTP 200, so a 4xx comes from a proxy or firewall and may be temporary.
    const failure = error.statusCode === 413 ? 'refused' : error.statusCode < 500 ? 'later' : 'unknown';
    return new SlackFailure(failure, `Slack answered HTTP ${error.statusCode}`);
  }
  if (error instanceof WebAPIRequestError) {
    if (error.original instanceof SlackFailure) return error.original;
    const code = codeOf(error.original.cause) ?? '';
    const message = `Slack could not be reached (${code || redact(error.original.message)})`;
    return new SlackFailure(NEVER_CONNECTED.test(code) ? 'later' : 'unknown', message);
  }
  return new SlackFailure('unknown', redact(messageOf(error)));
}
