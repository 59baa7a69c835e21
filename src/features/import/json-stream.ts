import { JSONParser } from '@streamparser/json';
import type { JsonValue } from '../../core/chat/chat-export.ts';
import { textOf } from './history/json.ts';

/** Streams the values at `paths`, such as `$.messages.*`, without keeping them. Throws at invalid JSON. */
export async function* valuesAt(input: AsyncIterable<Buffer>, paths: string[]): AsyncGenerator<JsonValue> {
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 4096 });
  const ready: JsonValue[] = [];
  parser.onValue = ({ key, value, parent, stack }) => {
    ready.push({ key, value, depth: stack.length });
    // The parser would keep a slot for each item.
    if (Array.isArray(parent)) parent.length = 0;
  };
  try {
    for await (const text of textOf(input)) {
      parser.write(text);
      yield* ready.splice(0);
    }
    if (!parser.isEnded) parser.end();
  } catch (error) {
    // The values before the error are valid.
    yield* ready;
    throw error;
  }
}
