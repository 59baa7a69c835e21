// Cuts a stream into its JSON objects, whether it is JSON Lines or one array, so that a broken one costs only itself.
import { isAscii, isUtf8 } from 'node:buffer';
import { decodeText } from '../../../core/util/files.ts';

/** Enough bytes to tell an encoding by. */
const SAMPLE = 64 * 1024;
const MAX_OBJECT = 4_000_000;

function utf16Of([first, second]: Buffer): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : undefined;
}

function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const lines = bytes
    .toString('latin1')
    .split(/(?<=[\n}])/)
    .map((line) => Buffer.from(line, 'latin1'));
  const telling = lines.filter((line) => !isAscii(line));
  // One damaged line must not make the UTF-8 around it look like another encoding.
  const mostlyUtf8 = 2 * telling.filter((line) => isUtf8(line)).length >= telling.length;
  return mostlyUtf8 ? lines.map(decodeText).join('') : decodeText(bytes);
}

export async function* textOf(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let held = Buffer.alloc(0);
  let wide: InstanceType<typeof TextDecoder> | undefined;
  let known = false;
  for await (const chunk of input) {
    held = Buffer.concat([held, chunk]);
    if (held.length < 2) continue;
    const encoding = known ? undefined : utf16Of(held);
    known = true;
    if (encoding) wide = new TextDecoder(encoding);
    if (!wide && held.length < 2 * SAMPLE) continue;
    // A quotation mark is never part of another character in UTF-8 or GBK.
    const end = wide ? held.length : held.lastIndexOf('"', -SAMPLE) + 1 || held.length - SAMPLE;
    yield wide ? wide.decode(held.subarray(0, end), { stream: true }) : decode(held.subarray(0, end));
    held = held.subarray(end);
  }
  yield `${decode(held)}\n`;
}

/** `source` is what should be one JSON object, or undefined when that is too long to hold. */
export interface Piece {
  line: number;
  source: string | undefined;
}

const BETWEEN_OBJECTS = /[\s[\],]/;

export async function* piecesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  let open: (Piece & { indent: number }) | undefined;
  let [line, indent, depth] = [1, 0, 0];
  let [lineStarts, inString, escaped] = [true, false, false];
  let [previous, lastMark] = ['', ''];

  for await (const text of textOf(input)) {
    const pieces: Piece[] = [];
    let from = 0;
    const keep = (end: number) => {
      if (open?.source === undefined) return;
      open.source = open.source.length > MAX_OBJECT ? undefined : open.source + text.slice(from, end);
    };
    const close = (end: number) => {
      keep(end);
      if (open) pieces.push({ line: open.line, source: open.source });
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
        // An object that starts no deeper than the open one is the next, and the open one was cut short.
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
    yield* pieces;
  }
  if (open) yield { line: open.line, source: open.source };
}
