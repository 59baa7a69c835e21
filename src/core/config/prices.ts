import { isSeq } from 'yaml';
import type { Node } from './document.ts';
import { count, field, number, optional, type Reader, type Reading, reject, section } from './fields.ts';
import type { Price, PriceTier, Rates } from './settings.ts';

// Rounding keeps 0.1 x 3 from showing as 0.30000000000000004.
const times = (factor: number, usd: number): number => Number((factor * usd).toPrecision(12));

const ratesOf = (input: number, output: number, cache_read = times(0.1, input)): Rates => ({
  input,
  output,
  cache_read,
  cache_write: times(1.25, input),
});

const priced = (input: number, output: number, cacheRead?: number): Price => ({
  ...ratesOf(input, output, cacheRead),
  tiers: [],
});

/** Above that many prompt tokens, input and cache cost `inputFactor` times as much, and output `outputFactor` times. */
function tiered(base: Price, above: number, inputFactor: number, outputFactor: number): Price {
  const [input, cacheRead] = [times(inputFactor, base.input), times(inputFactor, base.cache_read)];
  return { ...base, tiers: [{ above, ...ratesOf(input, times(outputFactor, base.output), cacheRead) }] };
}

const openAi = (input: number, output: number, cacheRead?: number) =>
  tiered(priced(input, output, cacheRead), 272_000, 2, 1.5);

export const KNOWN_PRICES: Record<string, Price> = {
  'claude-fable-5-2': priced(8, 40, 0.2),
  'claude-opus-5-6': priced(4, 20, 0.2),
  'claude-opus-5-5': priced(4, 20, 0.2),
  'claude-opus-5': priced(5, 25),
  'claude-sonnet-5-6': priced(2, 10, 0.1),
  'claude-sonnet-5-5': priced(2, 10),
  'claude-sonnet-5': priced(2, 10),
  'claude-haiku-5-5': tiered(priced(0.1, 0.5), 100_000, 5, 5),
  'claude-haiku-4-5': priced(1, 5),
  'claude-haiku-4-5-20251001': priced(1, 5),
  'openai/gpt-6-astra': openAi(10, 50),
  'openai/gpt-6.1-sol': openAi(2, 10, 0.1),
  'openai/gpt-6-sol': openAi(2, 10),
  'openai/gpt-6-luna': openAi(0.1, 0.5),
  'openai/gpt-5.6-sol': openAi(4, 20),
  'openai/gpt-5.6-terra': openAi(2, 12),
  'openai/gpt-5.6-luna': openAi(0.2, 1.2),
  // The price from 2027. Until then it is half.
  'gemini/gemini-3.8-flash': priced(1.5, 7.5),
  'gemini/gemini-3.5-flash-lite': priced(0.3, 2.5),
  // The peak hours' price. At other times it is half.
  'deepseek/deepseek-flash': priced(0.3, 1.2, 0.006),
  'deepseek/deepseek-v4-pro': priced(1.32, 3.96, 0.044),
  'moonshot/kimi-k3.1-pro': { ...priced(2, 10), cache_write: 2 },
  'moonshot/kimi-k3': { ...priced(3, 15), cache_write: 3 },
  'qwen/qwen3.8-max': priced(2, 6, 0.4),
  'qwen/qwen3.8-flash': priced(0.15, 0.47, 0.03),
  'glm/glm-5.4': priced(1.4, 4.4, 0.26),
  'glm/glm-5.3': priced(1.4, 4.4, 0.26),
  'glm/glm-5.3-flash': priced(0.15, 0.5, 0.03),
};

const rate = optional<number>(number('US dollars per million tokens as a plain number, such as 2.5', () => true));
const RATES = { input: rate, output: rate, cache_read: rate, cache_write: rate };

/** Fills in all four rates, so that an overridden input price does not keep the old cache prices. */
function withAllRates<T extends Partial<Rates>>(
  read: Reader<T>,
  node: Node,
  reading: Reading,
): (T & Rates) | undefined {
  const { document, key } = reading;
  const before = document.problems.length;
  const given = read(node, reading);
  if (given?.input !== undefined && given.output !== undefined)
    return { ...ratesOf(given.input, given.output), ...given };
  if (document.problems.length > before) return undefined;
  return document.report(node, `${key} needs both input and output. Write, for example, { input: 2, output: 10 }.`);
}

const tierFields = section<Partial<PriceTier>>({ above: optional(count), ...RATES });

const tiers: Reader<PriceTier[]> = (node, reading) => {
  const { document, key } = reading;
  if (!isSeq(node)) return reject(node, reading, 'a list, such as [{ above: 200000, input: 4, output: 15 }]');
  const all = node.items.flatMap((item) => {
    const entry = document.resolve(item);
    const tier = entry && withAllRates(tierFields.read, entry, reading);
    if (!entry || !tier) return [];
    if (tier.above !== undefined) return [{ ...tier, above: tier.above }];
    return (
      document.report(entry, `Each of ${key} needs above: the number of prompt tokens that it starts after.`) ?? []
    );
  });
  return all.sort((a, b) => a.above - b.above);
};

const priceFields = section<Partial<Price>>({ ...RATES, tiers: field<PriceTier[] | undefined>(tiers, undefined) });

/** A configured price also replaces the built-in price's tiers. */
export const price: Reader<Price> = (node, reading) => {
  const given = withAllRates(priceFields.read, node, reading);
  return given && { ...given, tiers: given.tiers ?? [] };
};
