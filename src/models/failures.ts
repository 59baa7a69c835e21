// Error handling that the providers' adapters share.
import { codeOf, messageOf } from '../core/util/errors.ts';
import { REDACTED, redact } from '../core/util/secrets.ts';
import { clip, oneLine, parseJson } from '../core/util/text.ts';

/** 128,000 tokens, each in an event of its own, come to about 40 MB. */
export const MAX_ANSWER_MB = 64;

export const RETRYABLE_STATUSES = new Set([408, 409, 429, 499]);

/** How Claude refuses replayed thinking, directly or through a router. */
export const STALE_THINKING =
  /bound to a different conversation|signature.{0,10} in .?thinking|thinking.{0,80}cannot be modified/i;

export function retryAfterMs(headers: Headers | undefined, now: number): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [Number.parseFloat(headers?.get('retry-after-ms') ?? ''), Number(after || 'none') * 1000];
  const wait = [...readings, Date.parse(after) - now].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export function withCause(error: unknown): string {
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  const [message, cause] = [messageOf(error), codeOf(root) ?? messageOf(root)];
  return root === error || message.includes(cause) ? message : `${message} (${cause})`;
}

/** Extracts the message from an error body: plain, in a list, in JSON text, relayed by a router, or a web page. */
export function reasonIn(body: unknown, depth = 0): string | undefined {
  if (!body || depth > 8) return undefined;
  if (typeof body === 'string') {
    if (/^\s*<(!doctype|html|head)/i.test(body))
      return /<title>([^<]+)/i.exec(body)?.[1] ?? 'The server sent a web page.';
    return (/^\s*[[{]/.test(body) && reasonIn(parseJson(body), depth + 1)) || body;
  }
  const fields: Record<string, unknown> = Array.isArray(body) ? (body[0] ?? {}) : body;
  const { metadata, error, message, msg, detail } = fields;
  // OpenRouter says only "Provider returned error", and puts the reason in its metadata.
  const relayed = (metadata as { raw?: unknown } | undefined)?.raw;
  return [relayed, message, error, msg, detail].map((one) => reasonIn(one, depth + 1)).find(Boolean);
}

/** Services quote the ends of a refused key, and name the account. */
const ACCOUNT_DETAILS = /[\w-]{0,20}\*{4,}[\w-]*|\b(?:org|ak|proj)[-_](?=[a-z]*[\dA-Z])\w{12,}/g;

export const withoutKey = (text: string, apiKey: string | undefined): string =>
  clip(oneLine(redact(apiKey ? text.replaceAll(apiKey, REDACTED) : text)), 500)
    .replace(ACCOUNT_DETAILS, REDACTED)
    .trim();
