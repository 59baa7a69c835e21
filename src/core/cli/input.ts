import { decodeText } from '../util/files.ts';

const isUtf16 = (bytes: Buffer) => ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));

function linesOf(bytes: Buffer): string[] {
  return decodeText(bytes)
    .replace(/\r?\n$/, '')
    .split(/\r\n?|\n/);
}

/** Each line as soon as it has arrived, in any encoding that `decodeText` knows. */
export async function* inputLines(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let held = Buffer.alloc(0);
  for await (const chunk of input) {
    held = Buffer.concat([held, chunk]);
    // In UTF-16 that byte is also half of other characters, so it is decoded whole.
    const end = isUtf16(held) ? 0 : held.lastIndexOf('\n') + 1;
    if (end > 0) yield* linesOf(held.subarray(0, end));
    held = held.subarray(end);
  }
  if (held.length > 0) yield* linesOf(held);
}
