// Finds a client's own details in a skill. A false alarm only keeps a skill with one client, so it errs that way.
import { hasPhrase } from '../base/text.ts';
import { phrasesOf } from './likeness.ts';

export interface Particulars {
  /** Of the client and its people. */
  names: string[];
  /** Memory and identity files. */
  facts: string[];
  /** What people wrote, and what tools read. */
  conversation: string[];
}

export type Leak = 'name' | 'fact' | 'quote' | 'contact';

const QUOTED_WORDS = 8;
const FACT_WORDS = 5;
const CONTACT = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?:\/\/[^\s/)>]+|\+?\d[\d -]{8,}\d/g;
/** A capital in mid-sentence, or a number that is more than a step's. */
const DISTINCTIVE = /(?<=[\p{Ll}\d,] |\p{Script=Han})\p{Lu}[\p{L}\d]{2,}|\d+(?:\.\d+)? ?%|\b\d[\d,.]{2,}\d\b/gu;
const COMMONPLACE =
  /^((mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september|october|november|december|linkedin|youtube|slack|telegram|github|google|english|chinese|markdown|excel|pdf|csv|json|url|icp|ceo|utc)$/i;

function sharesPhrase(phrases: Set<string>, sources: string[], length: number): boolean {
  return sources.some((source) => [...phrasesOf(source, length)].some((phrase) => phrases.has(phrase)));
}

/** What the shared version already says, in `known`, is nobody's secret. */
export function leakIn(text: string, known: string, { names, facts, conversation }: Particulars): Leak | undefined {
  const isNew = (found: string) => !hasPhrase(known, found);
  const newPhrases = (length: number) => {
    const old = phrasesOf(known, length);
    return new Set([...phrasesOf(text, length)].filter((phrase) => !old.has(phrase)));
  };
  const inAny = (sources: string[]) => (found: string) =>
    isNew(found) && sources.some((source) => hasPhrase(source, found));
  if (names.some((name) => name.length > 1 && hasPhrase(text, name) && isNew(name))) return 'name';
  if (text.match(CONTACT)?.some(inAny([...facts, ...conversation]))) return 'contact';
  const distinctive = (text.match(DISTINCTIVE) ?? []).filter((word) => !COMMONPLACE.test(word));
  if (distinctive.some(inAny(facts)) || sharesPhrase(newPhrases(FACT_WORDS), facts, FACT_WORDS)) return 'fact';
  return sharesPhrase(newPhrases(QUOTED_WORDS), conversation, QUOTED_WORDS) ? 'quote' : undefined;
}
