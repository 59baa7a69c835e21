import type Anthropic from '@anthropic-ai/sdk';
import type { APIError } from '@anthropic-ai/sdk';
import { isTooLarge } from '../base/bounded.ts';
import { PASSING_STATUSES, retryAfterMs, withCause, withoutKey } from './failures.ts';
import { ModelError, type ModelFailure, type Usage } from './model.ts';

export interface Account {
  apiKey: string;
  baseUrl?: string | undefined;
}

/** Left to itself the SDK would take credentials, a host, logging and tracing from the environment. */
export async function connect({ apiKey, baseUrl }: Account, fetch?: typeof globalThis.fetch): Promise<Anthropic> {
  if (!/^[!-~]+$/.test(apiKey))
    throw new ModelError('key', 'The API key is empty or holds a character that no key has.');
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new ModelError('rejected', 'ANTHROPIC_BASE_URL is not an http:// or https:// address.');
  }
  const sdk = await import('@anthropic-ai/sdk');
  return new sdk.Anthropic({
    apiKey,
    authToken: null,
    baseURL: baseUrl || null,
    // These outrank ANTHROPIC_CUSTOM_HEADERS.
    defaultHeaders: { authorization: `Bearer ${apiKey}`, 'x-api-key': null },
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
    fetch,
  });
}

const isApiError = (error: unknown): error is APIError => error instanceof Error && 'apiMessage' in error;

const REFUSED_TYPES = new Set(['invalid_request_error', 'request_too_large']);

// The service has no code for an empty balance, a long prompt or stale thinking, so those are told by their words.
function classify({ status, type, errorCode, message }: APIError): ModelFailure {
  if (status === 402 || type === 'billing_error' || errorCode?.includes('spend_limit')) return 'billing';
  if (status === 401 || status === 403 || type === 'authentication_error' || type === 'permission_error') return 'key';
  if (status === 404 || type === 'not_found_error') return 'unknown_model';
  const refused = status ? status < 500 && !PASSING_STATUSES.has(status) : REFUSED_TYPES.has(type ?? '');
  if (!refused) return 'passing';
  if (/credit balance|API usage limits/i.test(message)) return 'billing';
  if (
    /bound to a different conversation|signature.{0,10} in .?thinking|thinking.{0,80}cannot be modified/i.test(message)
  ) {
    return 'stale_thinking';
  }
  const tooLong = /(prompt|input) is too long|exceeds? .{0,30}(context (limit|window)|maximum size)/i;
  return status === 413 || tooLong.test(message) ? 'too_long' : 'rejected';
}

/** Whatever a call threw, without the key and without the SDK's error, which holds the request. */
export function toModelError(error: unknown, { apiKey }: Account, now: number, usage?: Usage): ModelError {
  if (error instanceof ModelError) return error;
  const message = withoutKey(withCause(error), apiKey);
  if (!isApiError(error)) return new ModelError(isTooLarge(error) ? 'rejected' : 'passing', message, { usage });
  return new ModelError(classify(error), message, { usage, retryAfterMs: retryAfterMs(error.headers, now) });
}
