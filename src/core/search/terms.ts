// Stored indexes hold these terms, so a change to `termsOf` needs a migration that empties `search_terms`.
import { stemmer } from 'stemmer';

/** Scripts whose words are not set apart by spaces, or carry their particles with them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}`;
const RUNS = new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, 'gu');
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const MAX_WORD = 64;
/** How much of a query is used. */
export const MAX_QUERY = 2000;
export const MAX_TERMS = 96;

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did didn
  do does doesn doing don during each for from had has have having he her here hers herself him himself his how i if in
  into is isn it its just ll m many me much my myself no nor not of on or other our ours please re s she should so some
  such t than that the their theirs them then there these they this those to too us ve very was wasn we were what when
  where which while who whom whose why will with would you your yours
  的 了 是 在 我 你 您 他 她 它 们 吗 呢 吧 啊 呀 和 与 及 或 也 都 就 还 又 这 那 个 些 有 过 着 给 把 被 对 从 到 么 哪 谁 一 请`.split(
    /\s+/,
  ),
);
const STOP_PHRASES =
  /什么时候|为什么|什么|怎么样|怎么|如何|哪些|哪个|哪里|多少|是否|有没有|是不是|我们|你们|他们|请问|关于|一下/g;

export const isUnspaced = (word: string): boolean => STARTS_UNSPACED.test(word);

/** In capitals a stop word is a name: IT, US, WHO. */
export const isStopWord = (word: string): boolean => STOP_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,}$/.test(word);

/** Words as written, without accents or full-width forms. A run of Chinese counts as one. */
export const runsOf = (text: string): string[] =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .match(RUNS) ?? [];

function termsOfRun(run: string): string[] {
  if (isUnspaced(run)) {
    const characters = [...run];
    return [...characters, ...characters.slice(1).map((character, i) => characters[i] + character)];
  }
  const word = run.slice(0, MAX_WORD).toWellFormed().toLowerCase();
  return [/^[a-z]+$/.test(word) ? stemmer(word) : word];
}

/** What a text is indexed under, with repeats: stemmed words, and each Chinese character and pair of characters. */
export const termsOf = (text: string): string[] => runsOf(text).flatMap(termsOfRun);

/** The distinct terms to look for. Stop words count only when the query has nothing else. */
export function queryTerms(query: string): string[] {
  const distinctive = runsOf(query.replace(STOP_PHRASES, ' '))
    .filter((run) => !isStopWord(run))
    .flatMap(termsOfRun)
    .filter((term) => !(isUnspaced(term) && [...term].every(isStopWord)));
  return [...new Set(distinctive.length ? distinctive : termsOf(query))];
}

let segmenter: Intl.Segmenter | undefined;
/** The segmenter takes quadratic time, so a long run is given to it in pieces. */
const PIECE = /.{1,200}/gu;

/** The distinct words that carry a text's subject. Chinese is cut by dictionary, and single characters are dropped. */
export function subjectWords(text: string): Set<string> {
  const cut = (run: string) => {
    segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
    return Array.from(segmenter.segment(run), ({ segment }) => segment);
  };
  const words = runsOf(text.replace(STOP_PHRASES, ' ')).flatMap((run) => {
    if (isUnspaced(run)) return (run.match(PIECE) ?? []).flatMap(cut).filter((word) => ![...word].every(isStopWord));
    return isStopWord(run) ? [] : termsOfRun(run);
  });
  return new Set(words.filter((word) => word.length > 1));
}
