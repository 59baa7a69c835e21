import { hasPhrase } from '../util/text.ts';
import { findHashed, hashWord, type WordHash } from './word-hash.ts';

export const ERASED = '[erased]';

const normalize = (text: string): string => text.normalize('NFKC').toLowerCase();

function wordsIn(written: string): string[] {
  // A mention, or a name copied from a card, comes with an id that older text about them does not hold.
  const words = normalize(written)
    .replace(/ \([a-z][a-z\d]*:\w+\)/g, '')
    .split(/[\s"`“”「」]+/)
    .map((word) => word.replace(/^['‘(]+|(?<!['’).,;:!?。])['’).,;:!?。]+$/g, ''));
  // Longest first, since a long word is the likeliest to rule a text out.
  return [...new Set(words)].filter(Boolean).sort((a, b) => b.length - a.length);
}

/** What `/forget` erases: any text with a line that holds all the words. It is literal, so the card can be exact. */
export class Matcher {
  /** A hash is replaced by its word once that word has been found in a text. */
  readonly #words: (string | WordHash)[];

  constructor(written: string | WordHash[]) {
    this.#words = typeof written === 'string' ? wordsIn(written) : [...written];
  }

  get isEmpty(): boolean {
    return this.#words.length === 0;
  }

  hashes(): WordHash[] {
    return this.#words.map((word) => (typeof word === 'string' ? hashWord(word) : word));
  }

  #holdsAll(text: string, holds: (word: string) => boolean): boolean {
    return (
      !this.isEmpty &&
      this.#words.every((known, index) => {
        const word = typeof known === 'string' ? known : findHashed(text, known);
        if (word) this.#words[index] = word;
        return word !== undefined && text.includes(word) && holds(word);
      })
    );
  }

  #inLine = (line: string): boolean => {
    const text = normalize(line);
    return this.#holdsAll(text, (word) => hasPhrase(text, word));
  };

  /** A quick test that passes every text that could match, also where the text is stored as JSON. */
  readonly mayMatch = (stored: string): boolean =>
    [...new Set([stored, stored.replaceAll('\\\\', '\\')])]
      .map(normalize)
      .some((text) => this.#holdsAll(text, () => true));

  matches(text: string): boolean {
    return this.#holdsAll(normalize(text), () => true) && text.split('\n').some(this.#inLine);
  }

  /** The value with every matching line of every string in it replaced. */
  scrub<T>(value: T): T {
    const scrubText = (text: string) =>
      text
        .split('\n')
        .map((line) => (this.#inLine(line) ? ERASED : line))
        .join('\n');
    return JSON.parse(JSON.stringify(value, (_, item: unknown) => (typeof item === 'string' ? scrubText(item) : item)));
  }

  /** Whether any string in the value matches. */
  touches(value: unknown): boolean {
    if (typeof value === 'string') return this.matches(value);
    return typeof value === 'object' && value !== null && Object.values(value).some((item) => this.touches(item));
  }
}
