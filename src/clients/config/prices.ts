import type { Price } from '../settings.ts';
import { field, number, type Reader, section } from './fields.ts';

// Rounding keeps 0.1 x 3 from showing as 0.30000000000000004.
const times = (factor: number, usd: number): number => Number((factor * usd).toPrecision(12));

const priced = (input: number, output: number, cache_read = times(0.1, input)): Price => ({
  input,
  output,
  cache_read,
  cache_write: times(1.25, input),
});

export const KNOWN_PRICES: Record<string, Price> = {
  'claude-fable-5-2': priced(8, 40, 0.2),
  'claude-opus-5-6': priced(4, 20),
  'claude-opus-5-5': priced(4, 20, 0.2),
  'claude-opus-5': priced(5, 25),
  'claude-sonnet-5-6': priced(2, 10),
  'claude-sonnet-5-5': priced(2, 10),
  'claude-haiku-5-5': priced(0.1, 0.5),
  'claude-haiku-4-5': priced(1, 5),
  'claude-haiku-4-5-20251001': priced(1, 5),
};

const rate = field<number | undefined>(
  number('US dollars per million tokens as a plain number, such as 2.5', () => true),
  undefined,
);
const rates = section<Partial<Price>>({ input: rate, output: rate, cache_read: rate, cache_write: rate });

/** Always whole, so that a new input price never keeps the cache prices of the old one. */
export const price: Reader<Price> = (node, reading) => {
  const { document, key } = reading;
  const before = document.problems.length;
  const given = rates.read(node, reading) ?? {};
  if (given.input !== undefined && given.output !== undefined)
    return { ...priced(given.input, given.output), ...given };
  if (document.problems.length > before) return undefined;
  return document.report(node, `${key} needs both input and output. Write, for example, { input: 2, output: 10 }.`);
};
