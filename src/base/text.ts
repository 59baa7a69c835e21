/** At most `limit` UTF-16 units, never ending in half a character. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Someone's text as one line of Markdown that shows exactly those characters. */
export const literal = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>~|]/g, '\\$&');

/** A code block that its content cannot close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
