// Passes a reader's items to the writer in small batches, and totals the results.

import { redact } from '../../core/util/secrets.ts';
import { oneLine } from '../../core/util/text.ts';
import { BATCH } from './history/store.ts';
import type { Item, LeftOut, SourceItem } from './items.ts';
import type { Count, Outcome } from './ledger.ts';

const MEMORY_LINES_PER_BATCH = 300;

export interface Report {
  counts: Count[];
  left: (LeftOut & { times: number })[];
}

const clean = (text: string): string => redact(text.replaceAll('\0', '').toWellFormed());

/** Splits a long file into chunks that each repeat the headings above them. */
function* splitMarkdown(text: string): Generator<string> {
  const depth = (line: string) => /^#{1,6}(?=\s)/.exec(line)?.[0].length ?? 0;
  let headings: string[] = [];
  let lines: string[] = [];
  for (const line of text.split('\n')) {
    if (lines.length >= MEMORY_LINES_PER_BATCH && /^([-*+] |#|$)/.test(line)) {
      yield lines.join('\n');
      lines = [...headings];
    }
    if (depth(line)) headings = [...headings.filter((above) => depth(above) < depth(line)), line];
    lines.push(line);
  }
  yield lines.join('\n');
}

/** Redacts here and not only in the writer, since only this process knows the source's own secrets. */
export async function feed(
  stream: AsyncIterable<SourceItem>,
  write: (items: Item[]) => Promise<Outcome>,
): Promise<Report> {
  const counts = new Map<string, Count>();
  const left = new Map<string, Report['left'][number]>();
  const leave = (one: LeftOut) => {
    const key = `${one.why} ${one.what} ${one.detail}`;
    left.set(key, { ...one, times: (left.get(key)?.times ?? 0) + 1 });
  };
  const send = async (items: Item[]) => {
    const outcome = await write(items);
    outcome.left.forEach(leave);
    for (const count of outcome.counts) {
      const key = `${count.kind} ${count.where}`;
      const { added = 0, known = 0 } = counts.get(key) ?? {};
      counts.set(key, { ...count, added: added + count.added, known: known + count.known });
    }
  };
  const messages: Item[] = [];
  let characters = 0;
  for await (const found of stream) {
    if (found.kind === 'left') leave(found);
    else if (found.kind === 'message') {
      const [thread, speaker] = [oneLine(clean(found.thread)), oneLine(clean(found.speaker))];
      messages.push({ ...found, thread, speaker, text: clean(found.text) });
      characters += found.text.length;
      if (messages.length < BATCH.messages && characters < BATCH.characters) continue;
      await send(messages.splice(0));
      characters = 0;
    } else if (found.kind === 'memory') {
      for (const text of splitMarkdown(clean(found.text))) await send([{ ...found, text }]);
    } else if (found.kind === 'identity') await send([{ ...found, text: clean(found.text) }]);
    else if (found.kind === 'schedule' && redact(found.prompt) !== found.prompt)
      leave({ kind: 'left', what: found.from, why: 'secret' });
    else await send([found]);
  }
  if (messages.length > 0) await send(messages);
  return { counts: [...counts.values()], left: [...left.values()] };
}
