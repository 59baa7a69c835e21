// Text similarity without a model. A Chinese character counts as a word.

const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{Script=Han}|[^\p{Script=Han}\P{L}]+|\p{N}+/gu) ?? [];

const HAN = /^\p{Script=Han}/u;

/** Every run of `length` words. Two Chinese characters weigh about as much as one English word. */
function phrasesIn(words: string[], length: number): Set<string> {
  const weights = words.map((word) => (HAN.test(word) ? 0.6 : 1));
  const phrases = new Set<string>();
  for (let start = 0; start < words.length; start++) {
    let [end, weight] = [start, 0];
    while (end < words.length && weight < length) weight += weights[end++] ?? 1;
    if (weight >= length) phrases.add(words.slice(start, end).join(' '));
  }
  return phrases;
}

export const phrasesOf = (text: string, length: number): Set<string> => phrasesIn(wordsOf(text), length);

/** Returns a function that lists the phrases of `text` that also occur in a source. */
export function sharedPhrases(text: string, length: number): (source: string) => string[] {
  const words = wordsOf(text);
  const vocabulary = new Set(words);
  let own: Set<string> | undefined;
  return (source) => {
    const stretches: string[][] = [[]];
    for (const word of wordsOf(source)) {
      if (vocabulary.has(word)) stretches.at(-1)?.push(word);
      else if (stretches.at(-1)?.length) stretches.push([]);
    }
    return stretches
      .filter((stretch) => stretch.length >= length)
      .flatMap((stretch) => {
        own ??= phrasesIn(words, length);
        return [...phrasesIn(stretch, length)].filter((phrase) => own?.has(phrase));
      });
  };
}

export const NEAR_DUPLICATE_SCORE = 0.85;

/** Headings are left out, since every skill has the same ones. */
const pairsOf = (text: string) => phrasesOf(text.replace(/^#+ .*$/gm, ''), 2);

/** Returns a function that scores another text's similarity to `text`, from 0 to 1 (Dice over word pairs). */
export function textSimilarityTo(text: string): (other: string) => number {
  const first = pairsOf(text);
  return (other) => {
    const second = pairsOf(other);
    const shared = [...second].filter((phrase) => first.has(phrase)).length;
    return shared && (2 * shared) / (first.size + second.size);
  };
}

export const textSimilarity = (a: string, b: string): number => textSimilarityTo(a)(b);
