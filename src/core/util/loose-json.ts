// Lenient JSON readers. Other programs' files vary by version, so a field of the wrong type reads as absent.

export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields =>
  value !== null && typeof value === 'object' && !Array.isArray(value) ? (value as Fields) : {};

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const stringOf = (value: unknown): string =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';

export const dig = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => fieldsOf(inner)[key], value);

/** What a model's message says, without its thinking, images and tool calls. */
export const textOfContent = (content: unknown): string =>
  typeof content === 'string'
    ? content
    : listOf(content)
        .flatMap((part) => (/^(input_|output_)?text$/.test(stringOf(dig(part, 'type'))) ? [dig(part, 'text')] : []))
        .map(stringOf)
        .join('\n');

/** Converts Unix seconds to milliseconds. Undefined for an invalid time. */
export function fromSeconds(seconds: unknown): number | undefined {
  const at = Math.round(Number(seconds) * 1000);
  return at > 0 && at < 1e13 ? at : undefined;
}

export const slugOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
