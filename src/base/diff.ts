import { structuredPatch } from 'diff';

/** The changed lines with a little around them, as `diff -u` marks them. */
export function lineDiff(before: string, after: string): string {
  const ended = (text: string) => text.replace(/[^\n]$/, '$&\n');
  const { hunks } = structuredPatch('', '', ended(before), ended(after), '', '', { context: 2 });
  return hunks.map(({ lines }) => lines.join('\n')).join('\n…\n');
}
