import { createHmac, timingSafeEqual } from 'node:crypto';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { sha256 } from '../../core/util/ids.ts';
import type { Sources } from '../schedules/index.ts';
import { SECRET_PREFIX } from './secrets.ts';

/** A request whose body has been read. */
export interface Delivery {
  headers: Headers;
  body: Buffer;
}

export interface Verified {
  sender: Sources['webhook']['sender'];
  /** A later delivery with any of these keys is a duplicate. */
  dedupeKeys: string[];
}

const TOLERANCE = 5 * MINUTE;

export const headerOf = ({ headers }: Delivery, name: string): string => headers.get(name) ?? '';

function safeEqual(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function verifyGitHub(delivery: Delivery, secret: string): Verified | undefined {
  const expected = `sha256=${createHmac('sha256', secret).update(delivery.body).digest('hex')}`;
  if (!safeEqual(headerOf(delivery, 'x-hub-signature-256'), expected)) return undefined;
  // GitHub signs the body alone, so a replay could bring a new id.
  const id = headerOf(delivery, 'x-github-delivery');
  return { sender: 'github', dedupeKeys: [sha256(delivery.body), ...(id ? [sha256(`id ${id}`)] : [])] };
}

/** Not the `standardwebhooks` library, which reads the system clock and hashes unverified bodies in slow JavaScript. */
function verifyStandardWebhook(delivery: Delivery, secret: string, now: number): Verified | undefined {
  const [id, timestamp] = [headerOf(delivery, 'webhook-id'), headerOf(delivery, 'webhook-timestamp')];
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64') : secret;
  const digest = createHmac('sha256', key)
    .update(`${id}.${timestamp}.`, 'latin1')
    .update(delivery.body)
    .digest('base64');
  const signed = headerOf(delivery, 'webhook-signature')
    .split(' ')
    .some((signature) => safeEqual(signature, `v1,${digest}`));
  const fresh = /^\d+$/.test(timestamp) && Math.abs(now - Number(timestamp) * SECOND) <= TOLERANCE;
  return signed && fresh && id ? { sender: 'generic', dedupeKeys: [sha256(`id ${id}`)] } : undefined;
}

/** Returns undefined unless the delivery was signed with this secret. */
export const verify = (delivery: Delivery, secret: string, now: number): Verified | undefined =>
  headerOf(delivery, 'x-hub-signature-256')
    ? verifyGitHub(delivery, secret)
    : verifyStandardWebhook(delivery, secret, now);
