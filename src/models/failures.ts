// What the providers' adapters share in reading a failed call.
import { codeOf, messageOf } from '../base/errors.ts';
import { REDACTED, redact } from '../base/secrets.ts';
import { clip, oneLine } from '../base/text.ts';

/** 128,000 tokens, each in an event of its own, come to about 40 MB. */
export const LARGEST_ANSWER_MB = 64;

export const PASSING_STATUSES = new Set([408, 409, 429, 499]);

export function retryAfterMs(headers: Headers | undefined, now: number): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [Number.parseFloat(headers?.get('retry-after-ms') ?? ''), Number(after || 'none') * 1000];
  const wait = [...readings, Date.parse(after) - now].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export function withCause(error: unknown): string {
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  return root === error ? messageOf(error) : `${messageOf(error)} (${codeOf(root) ?? messageOf(root)})`;
}

export const withoutKey = (text: string, apiKey: string | undefined): string =>
  clip(oneLine(redact(apiKey ? text.replaceAll(apiKey, REDACTED) : text)), 500);
