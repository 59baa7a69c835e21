import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { defineTool } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { tryFileOperation } from '../../core/util/files.ts';
import { clip } from '../../core/util/text.ts';
import { linesOf, loadText } from './text-file.ts';
import { atPath, type Entry, walk } from './workspace.ts';

const MAX_MATCHES = 50;
/** Limits on searching file contents. File names are always searched in full. */
const MAX_READ = { files: 5000, bytes: 100 * 2 ** 20 };
const MORE = '[There are more matches. Narrow the search.]';

function* matchesIn(name: string, text: string, pattern: RegExp, length: number): Generator<string> {
  if (!pattern.test(text)) return;
  const lines = linesOf(text);
  for (const [index, piece] of lines.entries()) {
    // `linesOf` splits a very long line into pieces, and a match may span two of them.
    const line = piece.endsWith('\n') ? piece : piece + (lines[index + 1] ?? '').slice(0, length - 1);
    const at = line.search(pattern);
    if (at >= 0) yield `${name}:${index + 1}: ${clip(line.slice(Math.max(0, at - 80)).trim(), 240).toWellFormed()}`;
  }
}

async function search(entries: AsyncIterable<Entry>, query: string, signal: AbortSignal): Promise<string> {
  const escaped = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const [pattern, exact] = [new RegExp(escaped, 'iu'), new RegExp(`(^|/)${escaped}$`, 'iu')];
  const throwIfStopped = () => {
    if (signal.aborted) throw new UserError('The search was stopped.');
  };
  const rows: string[] = [];
  const partialNameMatches: string[] = [];
  const files: Entry[] = [];
  for await (const entry of entries) {
    throwIfStopped();
    if (entry.isFolder) continue;
    if (files.length <= MAX_READ.files) files.push(entry);
    const list = exact.test(entry.name) ? rows : pattern.test(path.posix.basename(entry.name)) && partialNameMatches;
    if (list && list.length <= MAX_MATCHES) list.push(entry.name);
  }
  // Exact names come first, so that other matches cannot crowd them out.
  rows.push(...partialNameMatches);
  const report = (note: string) => [rows.slice(0, MAX_MATCHES).join('\n') || 'No matches.', note].join('\n').trim();

  let [bytes, skipped] = [0, 0];
  for (const [index, { name, real }] of files.entries()) {
    if (rows.length > MAX_MATCHES) break;
    await setImmediate();
    throwIfStopped();
    if (index === MAX_READ.files || bytes > MAX_READ.bytes) {
      return report(`[All names were searched, but the text of only ${index} files. Give a narrower path.]`);
    }
    const file = tryFileOperation(() => loadText(real));
    if (file) bytes += file.bytes.length;
    else if (fs.existsSync(real)) skipped++;
    for (const row of matchesIn(name, file?.text ?? '', pattern, query.length)) if (rows.push(row) > MAX_MATCHES) break;
  }
  if (rows.length > MAX_MATCHES) return report(MORE);
  return report(skipped ? `[Binary, huge or unreadable files not searched: ${skipped}]` : '');
}

export const searchFiles = defineTool({
  name: 'search_files',
  description: 'Find literal text in files and their names.',
  input: z.object({ query: z.string(), path: z.string().optional() }),
  policy: 'auto',
  effect: 'reads',
  run: ({ query, path: given = '.' }, context) =>
    atPath(given, context, async () => {
      if (!/^[^\r\n]{1,1000}$/.test(query)) throw new UserError('The query must be one line of 1 to 1000 characters.');
      return { text: await search(walk(given, context), query, context.signal), untrusted: true };
    }),
});
