// Classifies errors from OpenAI-compatible servers. They share few error codes, so most are matched on the message.
import type { APIError } from 'openai';
import { ModelError, type ModelFailure, type Usage } from '../../core/model/model.ts';
import { isTooLarge } from '../../core/util/byte-limit.ts';
import { SECOND } from '../../core/util/clock.ts';
import { RETRYABLE_STATUSES, reasonIn, retryAfterMs, STALE_THINKING, withCause, withoutKey } from '../failures.ts';

/** An error that arrived as an event of a stream, which the SDK passes on like any other event. */
export class StreamError extends Error {
  readonly status = undefined;
  readonly headers = undefined;
  constructor(readonly error: unknown) {
    super('The server broke the answer off.');
  }
}

const isApiError = (error: unknown): error is APIError => error instanceof Error && 'requestID' in error;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const NO_CREDIT = anyOf(
  /insufficient.(user.)?(quota|balance|credits?|funds)|credit balance|billing.hard.limit|key limit exceeded/,
  /exceeded_current_quota|arrearage|FreeTierOnly|credits are depleted|spending cap|余额不足|欠费/,
  // Gemini reports a spent daily quota, and a model outside the free tier, as a rate limit.
  /quotaId":"\w*PerDay|limit: 0\b/,
);
/** Qwen reports its limit of tokens a minute as `insufficient_quota`. */
const RATE_LIMIT = /allocated quota exceeded|#token-limit/i;
const TOO_LONG = anyOf(
  /context.(length|size|window)|maximum (context|prompt|model) length|(prompt|input) is too long/,
  /exceeded model token limit|exceeds the maximum number of tokens|range of input length|prompt exceeds max|prompt ?超长/,
);
/** One request is more than the account may send in a minute, so waiting never helps. */
const OVER_MINUTE_LIMIT = /request too large for/i;
const NO_MODEL = anyOf(
  /model.not.(found|exist)|not a valid model|(invalid|unknown) model|model.{0,80}(not found|not exist)/,
  /supported (API )?model names|not found the model|decommissioned|模型不存在/,
);
const BAD_KEY = /(invalid|incorrect).api.key|api key (not valid|expired)|pass a valid api key/i;
const FORBIDDEN_REQUEST = /moderation|flagged|country|region|location/i;
const STALE =
  /encrypted.content.{0,200}(verified|decrypted)|(invalid|corrupted) thought.signature|thought.signature is not valid/i;
const REFUSED = /invalid_request_error|invalid_prompt|data_inspection_failed/;

function classify(status: number | undefined, text: string): ModelFailure {
  if (status === 402 || (NO_CREDIT.test(text) && !RATE_LIMIT.test(text))) return 'billing';
  if (status === 403 && NO_MODEL.test(text)) return 'unknown_model';
  if (status === 403 && FORBIDDEN_REQUEST.test(text)) return 'rejected';
  if (status === 401 || status === 403 || BAD_KEY.test(text)) return 'key';
  if (status === 413 || OVER_MINUTE_LIMIT.test(text)) return 'too_long';
  if (status && RETRYABLE_STATUSES.has(status)) return 'passing';
  if (STALE.test(text) || STALE_THINKING.test(text)) return 'stale_thinking';
  if (TOO_LONG.test(text)) return 'too_long';
  if (status === 404 || NO_MODEL.test(text)) return 'unknown_model';
  return (status ? status < 500 : REFUSED.test(text)) ? 'rejected' : 'passing';
}

/** Converts any error, without the API key and without the SDK's error. */
export function toModelError(error: unknown, { apiKey }: { apiKey?: string }, now: number, usage?: Usage): ModelError {
  if (error instanceof ModelError) return error;
  if (!isApiError(error) && !(error instanceof StreamError))
    return new ModelError(isTooLarge(error) ? 'rejected' : 'passing', withoutKey(withCause(error), apiKey), { usage });
  const reason = reasonIn(error.error);
  const message = withoutKey(reason ? `${error.status ?? ''} ${reason}` : withCause(error), apiKey);
  const text = `${message} ${JSON.stringify(error.error ?? '').slice(0, 8000)}`;
  // In a stream, the status comes as `code`.
  const code = Number(/"code":"?([45]\d\d)\b/.exec(text)?.[1]) || undefined;
  // Gemini says how long to wait only in its message.
  const statedMs = Number(/retry in ([\d.]+)s/i.exec(text)?.[1]) * SECOND || undefined;
  const details = { usage, retryAfterMs: retryAfterMs(error.headers, now) ?? statedMs };
  return new ModelError(classify(error.status ?? code, text), message, details);
}
