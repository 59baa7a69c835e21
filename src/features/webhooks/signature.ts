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

export interface Signed {
  sender: Sources['webhook']['sender'];
  /** A later delivery with any of these is a repeat. */
  marks: string[];
}

const TOLERANCE = 5 * MINUTE;

export const headerOf = ({ headers }: Delivery, name: string): string => headers.get(name) ?? '';

function same(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function fromGitHub(delivery: Delivery, secret: string): Signed | undefined {
  const expected = `sha256=${createHmac('sha256', secret).update(delivery.body).digest('hex')}`;
  if (!same(headerOf(delivery, 'x-hub-signature-256'), expected)) return undefined;
  // GitHub signs the body alone, so a replay could bring a new id.
  const id = headerOf(delivery, 'x-github-delivery');
  return { sender: 'github', marks: [sha256(delivery.body), ...(id ? [sha256(`id ${id}`)] : [])] };
}

/** Standard Webhooks. Its library reads the system's clock, and would hash strangers' megabytes in JavaScript. */
function fromAnyone(delivery: Delivery, secret: string, now: number): Signed | undefined {
  const [id, timestamp] = [headerOf(delivery, 'webhook-id'), headerOf(delivery, 'webhook-timestamp')];
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64') : secret;
  const digest = createHmac('sha256', key)
    .update(`${id}.${timestamp}.`, 'latin1')
    .update(delivery.body)
    .digest('base64');
  const signed = headerOf(delivery, 'webhook-signature')
    .split(' ')
    .some((signature) => same(signature, `v1,${digest}`));
  const fresh = /^\d+$/.test(timestamp) && Math.abs(now - Number(timestamp) * SECOND) <= TOLERANCE;
  return signed && fresh && id ? { sender: 'generic', marks: [sha256(`id ${id}`)] } : undefined;
}

/** Undefined unless it was signed with this secret. */
export const verify = (delivery: Delivery, secret: string, now: number): Signed | undefined =>
  headerOf(delivery, 'x-hub-signature-256') ? fromGitHub(delivery, secret) : fromAnyone(delivery, secret, now);
