// Decides whether a note is relevant enough to show unasked. Ranking cannot, since something always ranks first.
import { subjectWords } from './terms.ts';

/** Half of the shorter text's words are in the other, or a third when that is at least two. */
export function sharesSubject(asked: Set<string>, note: string): boolean {
  const noted = subjectWords(note);
  const shared = [...noted].filter((word) => asked.has(word)).length;
  return shared > 0 && shared / Math.min(asked.size, noted.size) >= (shared > 1 ? 1 / 3 : 1 / 2);
}

/** A note must be clearly more similar to the message than these unrelated texts are. */
export const BASELINE_TEXTS = [
  'note: The train was late because of fog.',
  'note: She keeps her grandfather’s violin in the attic.',
  'note: Granite forms when magma cools slowly.',
  'note: The second half ended without a goal.',
  'note: 河边的柳树已经发芽了。',
  'note: 这道菜要用小火炖两个小时。',
];

const LEAD = 0.3;

/** The cosine that a note needs. Models differ too much in their range for one fixed number. */
export function similarityThreshold(query: Float32Array, baselines: Float32Array[]): number {
  const cosines = baselines
    .map((vector) => vector.reduce((sum, value, i) => sum + value * (query[i] ?? 0), 0))
    .filter((cosine) => cosine !== 0)
    .sort((a, b) => a - b);
  const usual = cosines[Math.floor(cosines.length / 2)] ?? 1;
  return usual + LEAD * (1 - usual);
}
