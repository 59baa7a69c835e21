import type OpenAI from 'openai';
import type { APIError } from 'openai';
import { z } from 'zod';
import { bounded, isTooLarge } from '../base/bounded.ts';
import { LARGEST_ANSWER_MB, PASSING_STATUSES, retryAfterMs, withCause, withoutKey } from './failures.ts';
import { ModelError, type ModelFailure, type Usage } from './model.ts';

export interface Endpoint {
  url: string;
  /** A local server may need none. */
  apiKey?: string | undefined;
}

export async function connect({ url, apiKey }: Endpoint): Promise<OpenAI> {
  if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey))
    throw new ModelError('key', 'The API key is empty or holds a character that no key has.');
  const sdk = await import('openai');
  class Compatible extends sdk.OpenAI {
    // Some servers do not wrap their complaint in `error`, and the SDK would drop it.
    protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
      const wrapped = typeof body === 'object' && body && 'error' in body;
      return super.makeStatusError(status, wrapped ? body : { error: body }, message, headers);
    }
  }
  // The SDK takes keys, an organisation and any header from the environment, so none of its headers are sent.
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  return new Compatible({
    baseURL: url,
    apiKey: 'unused',
    maxRetries: 0,
    logLevel: 'off',
    fetch: async (address, init) => bounded(await fetch(address, { ...init, headers }), LARGEST_ANSWER_MB),
  });
}

const isApiError = (error: unknown): error is APIError => error instanceof Error && 'requestID' in error;

/** OpenRouter says only "Provider returned error", and puts the reason here. */
const relayed = z.object({ metadata: z.object({ raw: z.string() }) });

const NO_CREDIT = /insufficient.(quota|balance|credits?|funds)|credit balance|billing.hard.limit|key limit exceeded/i;
const TOO_LONG =
  /context.(length|size|window)|maximum (context|prompt|model) length|(prompt|input) is too long|exceeded model token limit|exceeds the maximum number of tokens|range of input length/i;
const NO_MODEL = /model.not.(found|exist)|not a valid model|(invalid|unknown) model|model.{0,80}(not found|not exist)/i;
const BAD_KEY = /(invalid|incorrect).api.key|api key not valid/i;

// Servers agree on few codes, so most failures are also told by their words. In a stream, the status comes as `code`.
function classify(error: APIError, message: string): ModelFailure {
  const code = Number(error.code);
  const status = error.status ?? (code >= 400 && code < 600 ? code : undefined);
  const words = `${error.code} ${error.type} ${message}`;
  if (status === 402 || NO_CREDIT.test(words)) return 'billing';
  if (status === 403 && /moderation|flagged/i.test(words)) return 'rejected';
  if (status === 401 || status === 403 || BAD_KEY.test(words)) return 'key';
  if (status && PASSING_STATUSES.has(status)) return 'passing';
  if (status === 413 || TOO_LONG.test(words)) return 'too_long';
  if (status === 404 || NO_MODEL.test(words)) return 'unknown_model';
  return (status ? status < 500 : error.type === 'invalid_request_error') ? 'rejected' : 'passing';
}

/** Whatever a call threw, without the key and without the SDK's error. */
export function toModelError(error: unknown, { apiKey }: Endpoint, now: number, usage?: Usage): ModelError {
  if (error instanceof ModelError) return error;
  if (!isApiError(error))
    return new ModelError(isTooLarge(error) ? 'rejected' : 'passing', withoutKey(withCause(error), apiKey), { usage });
  const message = withoutKey(`${withCause(error)} ${relayed.safeParse(error.error).data?.metadata.raw ?? ''}`, apiKey);
  return new ModelError(classify(error, message), message, { usage, retryAfterMs: retryAfterMs(error.headers, now) });
}
