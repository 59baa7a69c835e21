/** Binary search: the last number from `first` to `last` that passes, or `first - 1`. */
export function lastPassing(first: number, last: number, passes: (value: number) => boolean): number {
  let [good, bad] = [first - 1, last + 1];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/**
 * The same for a test whose cost grows with the number. It doubles its stride until a number fails, so it never tries
 * one much larger than the answer.
 */
export async function gallop(
  first: number,
  last: number,
  passes: (value: number) => Promise<boolean>,
): Promise<number> {
  let [good, bad] = [first - 1, last + 1];
  for (let stride = 1; bad - good > 1; stride *= 2) {
    const next = bad > last ? Math.min(good + stride, last) : (good + bad) >> 1;
    if (await passes(next)) good = next;
    else bad = next;
  }
  return good;
}
