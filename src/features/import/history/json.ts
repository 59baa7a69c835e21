// Splits JSON Lines or a JSON array into objects without parsing them, so that a broken object does not affect the
// rest.
import { decodeStream } from '../../../core/util/encoding.ts';

/** Enough bytes to detect the encoding. */
const SAMPLE = 64 * 1024;
const MAX_OBJECT = 4_000_000;

export async function* textOf(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  yield* decodeStream(input, SAMPLE);
  yield '\n';
}

/** `source` is what should be one JSON object, or undefined when that is too long to hold. */
export interface RawObject {
  line: number;
  source: string | undefined;
}

const BETWEEN_OBJECTS = /[\s[\],]/;

export async function* splitObjects(input: AsyncIterable<Buffer>): AsyncGenerator<RawObject> {
  let open: (RawObject & { indent: number }) | undefined;
  let [line, indent, depth] = [1, 0, 0];
  let [lineStarts, inString, escaped] = [true, false, false];
  let [previous, lastMark] = ['', ''];

  for await (const text of textOf(input)) {
    const objects: RawObject[] = [];
    let from = 0;
    const keep = (end: number) => {
      if (open?.source === undefined) return;
      open.source = open.source.length > MAX_OBJECT ? undefined : open.source + text.slice(from, end);
    };
    const close = (end: number) => {
      keep(end);
      if (open) objects.push({ line: open.line, source: open.source });
      [open, depth] = [undefined, 0];
    };
    for (let index = 0; index < text.length; previous = text.charAt(index++)) {
      const character = text.charAt(index);
      if (character === '\n' || character === '\r') {
        if (character === '\n' && previous === '\r') continue;
        if (open?.line === line && (inString || depth === 0 || !'{[,'.includes(lastMark))) close(index);
        [line, indent, lineStarts, inString, escaped] = [line + 1, 0, true, false, false];
      } else if (inString) {
        if (character === '"' && !escaped) inString = false;
        escaped = character === '\\' && !escaped;
      } else if (character === ' ' || character === '\t') {
        if (lineStarts) indent++;
      } else {
        // A `{` that is indented no deeper than the open object starts the next one, so the open one is truncated.
        if (open && lineStarts && character === '{' && indent <= open.indent) close(index);
        if (!open && !BETWEEN_OBJECTS.test(character)) {
          [open, from] = [{ line, indent, source: '' }, index];
          depth = character === '{' ? 1 : 0;
        } else if (depth > 0 && character === '"') inString = true;
        else if (depth > 0 && character === '{') depth++;
        else if (depth > 0 && character === '}' && --depth === 0) close(index + 1);
        lineStarts = false;
        lastMark = character;
      }
    }
    keep(text.length);
    yield* objects;
  }
  if (open) yield { line: open.line, source: open.source };
}
