import type { Entry } from './row-cache.ts';
import { isStopWord, isUnspaced, runsOf, subjectWords } from './terms.ts';

export interface Speakers {
  /** The speakers that the query names, with how many rows each wrote. */
  named: Map<string, number>;
  /** The query without their names, which would make its embedding match every greeting. */
  rest: string;
}

const isCapitalised = (word: string) => /^\p{Lu}./u.test(word);

/** A query names a speaker by their first name, or by any other part of the name if it is capitalised. */
export function speakersIn(query: string, rows: Entry[]): Speakers {
  const counts = new Map<string, number>();
  for (const { kind, speaker } of rows) if (kind !== 'tool') counts.set(speaker, (counts.get(speaker) ?? 0) + 1);

  const runs = runsOf(query);
  const lowered = (words: string[]) => new Set(words.map((word) => word.toLowerCase()));
  const plain = lowered(runs.filter((run) => !isStopWord(run)));
  // The first word has a capital whatever it is: "Will we ship?"
  const capitalised = lowered(runs.filter((run, i) => isCapitalised(run) && (i > 0 || !isStopWord(run))));
  const isNamed = (part: string, i: number) =>
    isUnspaced(part)
      ? part.length > 1 && runs.some((run) => run.includes(part))
      : capitalised.has(part) || (i === 0 && plain.has(part));

  const named = new Map([...counts].filter(([speaker]) => runsOf(speaker.toLowerCase()).some(isNamed)));
  const parts = [...named.keys()].flatMap((speaker) => runsOf(speaker.toLowerCase()).filter(isNamed));
  const rest = parts
    .filter(isUnspaced)
    .reduce((text, part) => text.replaceAll(part, ''), query)
    .replace(/(\p{Lu}[\p{Lu}\p{Ll}]+)(?:['’]s)?/gu, (whole, word: string) =>
      parts.includes(runsOf(word.toLowerCase()).join('')) ? '' : whole,
    );
  return { named, rest: rest !== query && subjectWords(rest).size ? rest : query };
}
