// Parses a verified delivery, applies the webhook's filter, and trims the payload for the model.

import { decodeText } from '../../core/util/encoding.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, clipMiddle, parseJson } from '../../core/util/text.ts';
import type { Sources } from '../schedules/index.ts';
import { type Delivery, headerOf } from './signature.ts';

interface WebhookEvent {
  /** Such as `issues.opened`; empty if the sender gives none. */
  name: string;
  payload: unknown;
}

const MAX_EVENT_CHARS = 16_000;
const MAX_DEPTH = 10;
/** Tried in turn until the payload fits, so that one long field does not push out the rest. */
const SIZE_LIMITS = [
  { chars: MAX_EVENT_CHARS, items: 200 },
  { chars: 4000, items: 20 },
  { chars: 1000, items: 10 },
  { chars: 200, items: 3 },
];
const GITHUB_NOISE = /^(node_id|gravatar_id|_links|installation|(?!html_|target_|details_|environment_)\w+_url)$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseExactJson(text: string): unknown {
  if (parseJson(text) === undefined) return undefined;
  // Quote long integers, since JSON.parse would round such an id.
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token)));
}

function formOf(text: string): Record<string, unknown> {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(text)) fields.get(name)?.push(value) ?? fields.set(name, [value]);
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

/** Returns undefined for a malformed GitHub delivery. Any other sender may post JSON, a form or plain text. */
export function readEvent(delivery: Delivery, sender: Sources['webhook']['sender']): WebhookEvent | undefined {
  const text = decodeText(delivery.body);
  if (sender === 'github') {
    const payload = parseExactJson(text) ?? parseExactJson(new URLSearchParams(text).get('payload') ?? '');
    const name = headerOf(delivery, 'x-github-event');
    if (!name || !isRecord(payload)) return undefined;
    return { name: typeof payload.action === 'string' ? `${name}.${payload.action}` : name, payload };
  }
  const isForm = /^application\/x-www-form-urlencoded/i.test(headerOf(delivery, 'content-type'));
  const payload = parseExactJson(text) ?? (isForm ? formOf(text) : text);
  const name = isRecord(payload) ? [payload.type, payload.event].find((one) => typeof one === 'string') : undefined;
  return { name: name ?? '', payload };
}

/** The values at a dotted path. An array along the path is searched item by item. */
const valuesAt = (payload: unknown, field: string): unknown[] =>
  field
    .split('.')
    .reduce(
      (found: unknown[], key) => found.flatMap((one) => (isRecord(one) && Object.hasOwn(one, key) ? one[key] : [])),
      [payload].flat(),
    );

export function isWanted({ events, match }: Sources['webhook'], { name, payload }: WebhookEvent): boolean {
  const named = (event: string) => `${name}.`.toLowerCase().startsWith(`${event}.`.toLowerCase());
  const holds = ([field, wanted]: [string, string[]]) =>
    valuesAt(payload, field).some(
      (value) =>
        (value === null || typeof value !== 'object') &&
        wanted.some((one) => one.toLowerCase() === String(value).toLowerCase()),
    );
  return (events.length === 0 || events.some(named)) && Object.entries(match).every(holds);
}

function trimmed(value: unknown, limit: (typeof SIZE_LIMITS)[number] & { github: boolean }, depth = 0): unknown {
  if (typeof value === 'string') return clip(redact(value), limit.chars);
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) return '…';
  if (Array.isArray(value)) {
    const items = value.slice(0, limit.items).map((item) => trimmed(item, limit, depth + 1));
    return value.length > limit.items ? [...items, `… ${value.length - limit.items} more`] : items;
  }
  if (limit.github && depth > 0 && 'login' in value) return trimmed(value.login, limit, depth + 1);
  const isNoise = ([key, item]: [string, unknown]) =>
    item === null || GITHUB_NOISE.test(key) || (key === 'url' && 'html_url' in value);
  const kept = Object.entries(value).filter((entry) => !(limit.github && isNoise(entry)));
  return Object.fromEntries(kept.map(([key, item]) => [key, trimmed(item, limit, depth + 1)]));
}

export function describeEvent({ sender }: Sources['webhook'], { name, payload }: WebhookEvent): string {
  let text = typeof payload === 'string' ? redact(payload) : '';
  for (const limit of typeof payload === 'string' ? [] : SIZE_LIMITS) {
    text = JSON.stringify(trimmed(payload, { ...limit, github: sender === 'github' }));
    if (text.length <= MAX_EVENT_CHARS) break;
  }
  return `Event: ${clip(name, 200) || 'unnamed'}\n${clipMiddle(text, MAX_EVENT_CHARS)}`;
}
