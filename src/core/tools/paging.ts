import type { Client } from '../clients/client.ts';
import { UserError } from '../util/errors.ts';

const PAGE_CHARS = 20_000;
const NOTICE_CHARS = 150;

/** One page of a long text, sized for a tool result. It ends at a line or a word if it can, so that no link is cut. */
export function formatPage(
  heading: string,
  text: string,
  offset: number,
  { settings }: Pick<Client, 'settings'>,
): string {
  if (offset > 0 && offset >= text.length) throw new UserError(`The text has only ${text.length} characters.`);
  const room = Math.max(200, Math.min(PAGE_CHARS, settings.limits.tool_result_chars - heading.length - NOTICE_CHARS));
  const part = text.slice(offset, offset + room);
  if (offset + room >= text.length) return `${heading}\n\n${part}`;
  const cut = [part.lastIndexOf('\n'), part.lastIndexOf(' ')].find((at) => at > room / 2);
  const shown = cut ? part.slice(0, cut + 1) : part.replace(/[\uD800-\uDBFF]$/, '');
  const next = offset + shown.length;
  return `${heading}\n\n${shown}\n[${text.length - next} more characters. Read on with offset ${next}.]`;
}
