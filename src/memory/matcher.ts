import { type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import { hasPhrase } from '../base/text.ts';
import type { Store } from '../store/database.ts';

const folded = (text: string): string => text.normalize('NFKC').toLowerCase();

/** What `/forget` erases: any text with a line that holds all the words. It is literal, so the card can be exact. */
export class Matcher {
  readonly words: string[];

  constructor(written: string) {
    // A mention comes with its id, which older text about the same person or channel does not hold.
    const words = folded(written)
      .replace(/ \(slack:\w+\)/g, '')
      .split(/[\s"`“”「」]+/);
    this.words = words.map((word) => word.replace(/^['‘(]+|(?<!['’).,;:!?。])['’).,;:!?。]+$/g, '')).filter(Boolean);
  }

  #inLine = (line: string): boolean =>
    this.words.length > 0 && this.words.every((word) => hasPhrase(folded(line), word));

  matches(text: string): boolean {
    return text.split('\n').some(this.#inLine);
  }

  /** The value with every matching line of every string in it replaced. */
  scrub<T>(value: T): T {
    const scrubText = (text: string) =>
      text
        .split('\n')
        .map((line) => (this.#inLine(line) ? '[erased]' : line))
        .join('\n');
    return JSON.parse(JSON.stringify(value, (_, item: unknown) => (typeof item === 'string' ? scrubText(item) : item)));
  }

  touches(value: unknown): boolean {
    return JSON.stringify(this.scrub(value ?? null)) !== JSON.stringify(value ?? null);
  }

  /** A condition that lets through every row that could match, as text or as JSON, so that few need be loaded. */
  mayBeIn({ db }: Store, column: SQLiteColumn): SQL {
    const pieces = this.words.flatMap((word) => word.split('\\'));
    db.$client.function('may_match', (text) => {
      const whole = folded(String(text));
      return Number(pieces.every((piece) => whole.includes(piece)));
    });
    return sql`may_match(${column})`;
  }
}
