/**
 * The last number from `first` to `last` that passes, or `first - 1`. It doubles its stride before it halves it,
 * so it never tries a number much larger than the answer.
 */
export function lastPassing(first: number, last: number, passes: (value: number) => boolean): number {
  let good = first - 1;
  let bad = last + 1;
  for (let stride = 1; good < last; stride *= 2) {
    const next = Math.min(good + stride, last);
    if (!passes(next)) {
      bad = next;
      break;
    }
    good = next;
  }
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
