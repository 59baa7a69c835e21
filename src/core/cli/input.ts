import { decodeStream } from '../util/encoding.ts';

const linesOf = (text: string): string[] => text.replace(/\r?\n$/, '').split(/\r\n?|\n/);

/** Yields each line as soon as it arrives, in any encoding. */
export async function* inputLines(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let held = '';
  for await (const text of decodeStream(input)) {
    held += text;
    const end = held.lastIndexOf('\n') + 1;
    if (end > 0) yield* linesOf(held.slice(0, end));
    held = held.slice(end);
  }
  if (held) yield* linesOf(held);
}
