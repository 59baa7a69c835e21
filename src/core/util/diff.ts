import { structuredPatch } from 'diff';

/** Diffing takes time quadratic in the number of edits. */
const MAX_EDITS = 400;

/** The changed lines with context, marked as by `diff -u`. Past `MAX_EDITS`, both texts in full. */
export function lineDiff(before: string, after: string): string {
  const ended = (text: string) => text.replace(/[^\n]$/, '$&\n');
  const patch = structuredPatch('', '', ended(before), ended(after), '', '', { context: 2, maxEditLength: MAX_EDITS });
  const marked = (mark: string, text: string) =>
    (ended(text).match(/[^\n]*\n/g) ?? []).map((line) => mark + line.slice(0, -1));
  if (!patch) return [...marked('-', before), ...marked('+', after)].join('\n');
  return patch.hunks.map(({ lines }) => lines.join('\n')).join('\n…\n');
}
