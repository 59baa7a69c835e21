import type OpenAI from 'openai';
import { ModelError } from '../../core/model/model.ts';
import { limitResponseSize } from '../../core/util/byte-limit.ts';
import { MAX_ANSWER_MB } from '../failures.ts';

export interface Endpoint {
  url: string;
  /** A local server may need none. */
  apiKey?: string | undefined;
}

const boundedFetch: typeof fetch = async (url, init) => limitResponseSize(await fetch(url, init), MAX_ANSWER_MB);

export async function connect({ url, apiKey }: Endpoint, send = boundedFetch): Promise<OpenAI> {
  if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey))
    throw new ModelError('key', 'The API key is empty or holds a character that no key has.');
  const sdk = await import('openai');
  class Compatible extends sdk.OpenAI {
    // Some servers do not wrap their error in `error`, and the SDK would drop it.
    protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
      const wrapped = typeof body === 'object' && body && 'error' in body;
      return super.makeStatusError(status, wrapped ? body : { error: body ?? message }, message, headers);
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
    fetch: (address, init) => send(address, { ...init, headers }),
  });
}
