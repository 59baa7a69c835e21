// Reads Markdown as lines of content, each with what it needs around it to begin or end a part.
// Blank lines, fences and table headers go with the content after them, so no part ends on one.
import { Containers, type Nested, RULE } from './containers.ts';
import { Spans } from './spans.ts';

export interface Line {
  kind: 'prose' | 'code' | 'row' | 'definition';
  body: string;
  /** The text between the previous line's body and this one's. */
  gap: string;
  /** Goes before the body when it begins a part. */
  head: string;
  /** Follows the body when it ends a part. */
  tail: string;
  /** The spans of its paragraph, and where in that paragraph the body starts. */
  inline?: { spans(): Spans; offset: number };
}

export const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})/;
export const HEADING = /^ {0,3}#{1,6}(?:\s|$)/;
export const DELIMITER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const UNFINISHED_DELIMITER = /^\s*\|[\s|:-]*$/;
export const DEFINITION = /^ {0,3}\[(?!\^)[^[\]]+\]:[ \t]*\S+(?:[ \t]+["'(].*["')])?[ \t]*$/;

export const closesFence = (line: string, fence: string): boolean =>
  line.trim().startsWith(fence) && /^ {0,3}(`+|~+)\s*$/.test(line);

/** `canRepeat` says whether a table's header or a fence leaves room for content; if not, it is ordinary text. */
export function readLines(markdown: string, canRepeat: (head: string) => boolean): Line[] {
  const source = markdown.split(/\r\n?|\n/);
  const containers = new Containers();
  const lines: Line[] = [];
  let gap = '';
  let block: { head: string; fence?: string; tail: string; empty?: boolean } | undefined;
  let paragraph: Paragraph | undefined;

  const skip = ({ prefix, body }: Nested) => {
    gap += `\n${prefix}${body}`;
  };
  const add = (kind: Line['kind'], { prefix, body, reopen, indent }: Nested, inline?: Line['inline']) => {
    if (block?.empty) {
      const opening = lines.pop();
      gap = `${opening?.gap}${opening?.body}${gap}`;
      block.empty = false;
    }
    const head = block ? `${block.head}\n${indent}` : reopen;
    lines.push({ kind, body, gap: `${gap}\n${prefix}`, head, tail: block?.tail ?? '', inline });
    gap = '';
  };
  // A block's opening is kept as a line of its own until content follows, so that an empty block is not lost.
  const begin = ({ prefix, body, reopen }: Nested, tail: string, fence?: string) => {
    const empty = body.trim() !== fence;
    if (empty) lines.push({ kind: 'code', body, gap: `${gap}\n${prefix}`, head: reopen, tail });
    gap = empty ? '' : `${gap}\n${prefix}${body}`;
    return { head: reopen + body, fence, tail, empty };
  };

  for (let index = 0; index < source.length; index++) {
    const line = containers.read(source[index] ?? '', Boolean(block?.fence));
    const { body, reopen, indent } = line;
    const blank = !body.trim();
    if (line.moved) block = undefined;
    if (block?.fence) {
      const closes = closesFence(body, block.fence);
      if (closes) block = undefined;
      if (closes || blank) skip(line);
      else add('code', line);
      continue;
    }

    const fence = FENCE.exec(body);
    const alone = HEADING.test(body) || RULE.test(body);
    if (blank || fence || alone) block = undefined;
    // Text that merely drops its indentation still belongs to the paragraph above.
    if (blank || fence || alone || (line.moved && line.prefix.trim())) paragraph = undefined;
    const below = body.includes('|') && !alone ? bodyAt(source[index + 1], indent) : '';
    const delimited = DELIMITER.test(below) || (index + 2 === source.length && UNFINISHED_DELIMITER.test(below));
    const header = `${body}\n${indent}${below}`;

    if (blank) skip(line);
    else if (fence && canRepeat(reopen + body)) block = begin(line, `\n${indent}${fence[0]}`, fence[2]);
    else if (block) add('row', line, new Paragraph().add(body));
    else if (delimited && canRepeat(reopen + header)) {
      paragraph = undefined;
      containers.read(source[++index] ?? '', true);
      block = begin({ ...line, body: header }, '');
    } else if (!paragraph && DEFINITION.test(body)) add('definition', line);
    else if (!paragraph && /^( {4}|\t)/.test(body)) {
      const margin = body.startsWith('\t') ? '\t' : '    ';
      add('code', { ...line, prefix: line.prefix + margin, reopen: reopen + margin, body: body.slice(margin.length) });
    } else {
      paragraph ??= new Paragraph();
      add('prose', line, paragraph.add(body));
      if (alone) paragraph = undefined;
    }
  }
  return lines;
}

/** The body of the line, or nothing if it is in other containers. */
function bodyAt(line: string | undefined, indent: string): string {
  return line?.startsWith(indent) ? line.slice(indent.length) : '';
}

class Paragraph {
  private text = '';
  private spans?: Spans;

  add(body: string): Line['inline'] {
    const offset = this.text.length;
    this.text += `${body}\n`;
    return { offset, spans: () => (this.spans ??= new Spans(this.text.trimEnd())) };
  }
}
