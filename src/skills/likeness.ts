// Comparisons of wording that need no model. A Chinese character counts as a word.

const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{Script=Han}|[^\p{Script=Han}\P{L}]+|\p{N}+/gu) ?? [];

/** Every run of `length` words. Two Chinese characters weigh about as much as one English word. */
export function phrasesOf(text: string, length: number): Set<string> {
  const words = wordsOf(text);
  const phrases = new Set<string>();
  for (let start = 0; start < words.length; start++) {
    let [end, weight] = [start, 0];
    while (end < words.length && weight < length) weight += /\p{Script=Han}/u.test(words[end++] ?? '') ? 0.6 : 1;
    if (weight >= length) phrases.add(words.slice(start, end).join(' '));
  }
  return phrases;
}

export const NEAR_COPY = 0.85;

/** From 0 to 1. Headings are left out, since every skill has the same ones. */
export function likeness(a: string, b: string): number {
  const [first, second] = [a, b].map((text) => phrasesOf(text.replace(/^#+ .*$/gm, ''), 2)) as [
    Set<string>,
    Set<string>,
  ];
  const shared = [...first].filter((phrase) => second.has(phrase)).length;
  return shared && (2 * shared) / (first.size + second.size);
}
