import { structuredPatch } from 'diff';

/** A diff takes the square of this. */
const MAX_EDITS = 400;

/** The changed lines with a little around them, as `diff -u` marks them. Past `MAX_EDITS`, all of both texts. */
export function lineDiff(before: string, after: string): string {
  const ended = (text: string) => text.replace(/[^\n]$/, '$&\n');
  const patch = structuredPatch('', '', ended(before), ended(after), '', '', { context: 2, maxEditLength: MAX_EDITS });
  const marked = (mark: string, text: string) =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : [];
  if (!patch) return [...marked('-', before), ...marked('+', after)].join('\n');
  return patch.hunks.map(({ lines }) => lines.join('\n')).join('\n…\n');
}
