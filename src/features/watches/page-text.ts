// Extracts a page's visible text, so that a change in markup alone does not count as a change.
import { Parser } from 'htmlparser2';
import type { Language } from '../../core/messages/language.ts';
import { UserError } from '../../core/util/errors.ts';
import { oneLine } from '../../core/util/text.ts';
import { watchMessages } from './messages.ts';

export interface Line {
  text: string;
  /** Shown to the model but not compared, because links often carry changing tokens. */
  link?: string;
}

const IGNORED_TAG = /^(script|style|noscript|template|svg|iframe|textarea|nav|footer|aside)$/;
const BLOCK_TAG =
  /^(title|body|main|header|section|article|div|p|br|hr|h[1-6]|[uod]l|li|d[dt]|table|tr|pre|blockquote|option|summary|figcaption)$/;
const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** The parser's time grows with the square of the depth. */
const MAX_DEPTH = 2000;

export const resolveLink = (link: string | undefined, base: string): string | undefined =>
  link && URL.canParse(link, base) ? new URL(link, base).href : undefined;

export function linesOfHtml(html: string, url: string, language: Language): Line[] {
  let line: Line = { text: '' };
  const lines = [line];
  /** For each open element, whether it is hidden. */
  const hidden: boolean[] = [];
  function boundary(name: string): void {
    if (hidden.at(-1)) return;
    if (name === 'td' || name === 'th') line.text += ' ';
    if (!BLOCK_TAG.test(name) || !line.text) return;
    line = { text: '' };
    lines.push(line);
  }
  new Parser({
    onopentag(name, attributes) {
      const isHidden =
        hidden.at(-1) || IGNORED_TAG.test(name) || 'hidden' in attributes || HIDDEN_STYLE.test(attributes.style ?? '');
      if (hidden.push(isHidden) > MAX_DEPTH) throw new UserError(watchMessages[language].tooDeep);
      boundary(name);
      if (name === 'a' && !isHidden) line.link ??= resolveLink(attributes.href, url);
    },
    ontext(text) {
      if (!hidden.at(-1)) line.text += text;
    },
    onclosetag(name) {
      boundary(name);
      hidden.pop();
    },
  }).end(html);
  return lines.map(({ text, link }) => ({ text: oneLine(text), link })).filter(({ text }) => text);
}
