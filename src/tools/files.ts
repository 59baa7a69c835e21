import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { clip } from '../base/text.ts';
import { syncFolder, writeAtomically } from '../store/files.ts';
import { imageForModel } from './documents/image.ts';
import { kindOf, LARGEST_MB } from './documents/kind.ts';
import { readDocument } from './documents/read.ts';
import { sendFileTool } from './send-file.ts';
import {
  encodeLike,
  LARGEST_TEXT_MB,
  linesOf,
  loadBytes,
  loadText,
  PAGE,
  replaceOnce,
  requireAtMost,
  requireFile,
} from './text-file.ts';
import { defineTool, type Tool } from './tool.ts';
import { atPath, attempt, type Entry, walk } from './workspace.ts';

const MOST_LISTED = 200;
const MOST_MATCHES = 50;
const MOST_SEARCHED = { entries: 5000, bytes: 100 * 2 ** 20 };

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a workspace file: text, PDF, Office or image. offset (from 1) and limit count lines.',
  input: z.object({ path: z.string(), offset: z.int().optional(), limit: z.int().optional() }),
  policy: 'auto',
  effect: 'reads',
  run: ({ path: given, offset = 1, limit = Infinity }, context) =>
    atPath(given, context, async ({ name, real }) => {
      if (offset < 0 || limit < 1) throw new UserError('offset and limit must be positive.');
      const bytes = loadBytes(real, LARGEST_MB);
      const kind = kindOf(bytes);
      if (kind === 'image')
        return { text: name, images: [await imageForModel(bytes, context.signal)], untrusted: true };
      if (kind === 'other') requireAtMost(bytes.length, LARGEST_TEXT_MB);
      const lines = bytes.length ? linesOf(await readDocument(bytes, name, context.signal)) : [];
      if (!lines.length) return { text: '(empty file)' };
      const first = Math.max(offset, 1);
      if (first > lines.length) throw new UserError(`The file ends at line ${lines.length}.`);
      let [text, next] = ['', first];
      for (const line of lines.slice(first - 1, first - 1 + limit)) {
        if (text.length + line.length > PAGE) break;
        text += line;
        next++;
      }
      if (next <= lines.length) text += `\n[Lines ${first}-${next - 1} of ${lines.length}. Next offset: ${next}]`;
      return { text, untrusted: true };
    }),
});

const writeFile = defineTool({
  name: 'write_file',
  description: 'Create or replace a file.',
  input: z.object({ path: z.string(), content: z.string() }),
  policy: 'auto',
  effect: 'repeatable',
  run: ({ path: given, content }, context) =>
    atPath(given, context, ({ name, real }) => {
      if (/[/\\]$/.test(given)) throw new UserError('Give a file name. Folders are made as needed.');
      const existing = fs.statSync(real, { throwIfNoEntry: false });
      if (existing) requireFile(existing);
      writeAtomically(real, content);
      return { text: `${existing ? 'Replaced' : 'Created'} ${name} (${Buffer.byteLength(content)} bytes).` };
    }),
});

const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace one exact, unique passage in a file.',
  input: z.object({ path: z.string(), old: z.string(), new: z.string() }),
  policy: 'auto',
  // When the new text contains the old, a second run would apply it twice.
  effect: 'once',
  run: (input, context) =>
    atPath(input.path, context, ({ name, real }) => {
      if (!input.old) throw new UserError('"old" is empty. To write a whole file, use write_file.');
      const original = loadText(real);
      const { bytes, converted } = encodeLike(original.bytes, replaceOnce(original.text, input.old, input.new));
      writeAtomically(real, bytes);
      return { text: `Edited ${name}.${converted ? ' It was in a legacy encoding and is now UTF-8.' : ''}` };
    }),
});

const listFiles = defineTool({
  name: 'list_files',
  description: 'List workspace files.',
  input: z.object({ path: z.string().optional() }),
  policy: 'auto',
  effect: 'reads',
  run: ({ path: given = '.' }, context) =>
    atPath(given, context, (start) => {
      const stat = fs.statSync(start.real);
      const rows: string[] = [];
      let note = '';
      for (const entry of stat.isDirectory() ? walk(start, context) : [{ ...start, stat }]) {
        if (rows.length === MOST_LISTED) {
          note = '\n[There are more. List a folder or search.]';
          break;
        }
        rows.push(entry.stat.isDirectory() ? `${entry.name}/` : `${entry.name} (${entry.stat.size} B)`);
      }
      return rows.length ? { text: rows.sort().join('\n') + note, untrusted: true } : { text: '(no files)' };
    }),
});

function* matchesIn(name: string, text: string, pattern: RegExp, length: number): Generator<string> {
  if (!pattern.test(text)) return;
  const lines = linesOf(text);
  for (const [index, piece] of lines.entries()) {
    // A match may straddle two pieces of one very long line.
    const line = piece.endsWith('\n') ? piece : piece + (lines[index + 1] ?? '').slice(0, length - 1);
    const at = line.search(pattern);
    if (at >= 0) yield `${name}:${index + 1}: ${clip(line.slice(Math.max(0, at - 80)).trim(), 240).toWellFormed()}`;
  }
}

async function search(entries: Iterable<Entry>, query: string, signal: AbortSignal): Promise<string> {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
  const rows: string[] = [];
  let [seen, bytes, skipped] = [0, 0, 0];
  const report = (note: string) => [rows.join('\n') || 'No matches.', note].join('\n').trim();
  for (const { name, real, stat } of entries) {
    await nextTurn();
    if (signal.aborted) throw new UserError('The search was stopped.');
    if (++seen > MOST_SEARCHED.entries || bytes > MOST_SEARCHED.bytes) {
      return report('[Stopped before the end: too much to search. Give a narrower path.]');
    }
    if (!stat.isFile()) continue;
    const file = attempt(() => loadText(real));
    if (file) bytes += stat.size;
    else skipped++;
    const named = pattern.test(path.posix.basename(name));
    for (const matches of [named ? [name] : [], matchesIn(name, file?.text ?? '', pattern, query.length)]) {
      for (const row of matches) {
        if (rows.length === MOST_MATCHES) return report('[There are more matches. Narrow the search.]');
        rows.push(row);
      }
    }
  }
  return report(skipped ? `[Binary, huge or unreadable files not searched: ${skipped}]` : '');
}

const searchFiles = defineTool({
  name: 'search_files',
  description: 'Find literal text in files and their names.',
  input: z.object({ query: z.string(), path: z.string().optional() }),
  policy: 'auto',
  effect: 'reads',
  run: ({ query, path: given = '.' }, context) =>
    atPath(given, context, async (start) => {
      if (!/^[^\r\n]{1,1000}$/.test(query)) throw new UserError('The query must be one line of 1 to 1000 characters.');
      const stat = fs.statSync(start.real);
      const entries = stat.isDirectory() ? walk(start, context) : [{ ...start, stat }];
      return { text: await search(entries, query, context.signal), untrusted: true };
    }),
});

const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file.',
  input: z.object({ path: z.string() }),
  policy: 'ask',
  effect: 'once',
  target: ({ path: given }, context) =>
    atPath(given, context, async ({ real }) => {
      requireFile(fs.statSync(real));
      const hash = createHash('sha256');
      for await (const chunk of fs.createReadStream(real)) hash.update(chunk);
      return hash.digest('hex');
    }),
  run: ({ path: given }, context) =>
    atPath(given, context, ({ name, real, entry }) => {
      requireFile(fs.statSync(real));
      fs.unlinkSync(entry);
      syncFolder(path.dirname(entry));
      return { text: `Deleted ${name}.` };
    }),
});

export const fileTools: Tool[] = [readFile, writeFile, editFile, listFiles, searchFiles, deleteFile, sendFileTool];
