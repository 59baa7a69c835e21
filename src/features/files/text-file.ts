import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { decodeText, markedEncoding } from '../../core/util/encoding.ts';
import { UserError } from '../../core/util/errors.ts';
import { MB } from '../../core/util/files.ts';

export const MAX_TEXT_MB = 10;
/** The most that one result holds, in UTF-16 units. */
export const PAGE = 16_000;

export function requireFile(stat: fs.Stats): void {
  if (stat.isDirectory()) throw new UserError('That is a folder, not a file.');
  if (!stat.isFile()) throw new UserError('That is not an ordinary file.');
}

export function requireAtMost(bytes: number, mb: number): void {
  if (bytes > mb * MB)
    throw new UserError(`That file is too large: ${Math.ceil(bytes / MB)} MB, and the limit is ${mb}.`);
}

export function loadBytes(file: string, mostMb: number): Buffer {
  const stat = fs.statSync(file);
  requireFile(stat);
  requireAtMost(stat.size, mostMb);
  return fs.readFileSync(file);
}

export function loadText(file: string): { bytes: Buffer; text: string } {
  const bytes = loadBytes(file, MAX_TEXT_MB);
  const text = decodeText(bytes);
  if (text.includes('\0') || text.startsWith('%PDF-')) {
    throw new UserError('That is a binary file, not text. Ask for it as plain text or CSV.');
  }
  return { bytes, text };
}

/** Text in the encoding of `original`. A legacy code page cannot hold every character, so it becomes UTF-8, marked for Excel. */
export function encodeLike(original: Buffer, text: string): { bytes: Buffer; converted: boolean } {
  const marked = `\uFEFF${text}`;
  const mark = markedEncoding(original);
  if (mark === 'utf-16le') return { bytes: Buffer.from(marked, 'utf16le'), converted: false };
  if (mark === 'utf-16be') return { bytes: Buffer.from(marked, 'utf16le').swap16(), converted: false };
  const converted = !isUtf8(original) || original.includes(0);
  return { bytes: Buffer.from(converted || mark ? marked : text), converted };
}

export const unixLines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Lines with their ends. One longer than a page counts as several, so that all of it can be read. */
export function linesOf(text: string): string[] {
  const plain = unixLines(text);
  const lines: string[] = [];
  let lineEnd = 0;
  for (let start = 0; start < plain.length; ) {
    if (lineEnd <= start) lineEnd = plain.indexOf('\n', start) + 1 || plain.length;
    let end = Math.min(lineEnd, start + PAGE);
    if ((plain.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    lines.push(plain.slice(start, end));
    start = end;
  }
  return lines;
}

/** Replaces the only occurrence of `old`, whatever the line ends, and changes no other character. */
export function replaceOnce(text: string, old: string, replacement: string): string {
  const [plain, wanted] = [unixLines(text), unixLines(old)];
  const at = plain.indexOf(wanted);
  if (at < 0) throw new UserError('"old" is not in the file. Read it again and copy the text exactly.');
  if (plain.includes(wanted, at + 1)) throw new UserError('"old" occurs more than once. Include more text around it.');
  const skip = (from: number, count: number) => {
    let index = from;
    for (let left = count; left > 0; left--) index += text.startsWith('\r\n', index) ? 2 : 1;
    return index;
  };
  const start = skip(0, at);
  const lineEnd = (/\r\n?|\n/.exec(text.slice(start)) ?? /\r\n?|\n/.exec(text))?.[0] ?? '\n';
  const inserted = unixLines(replacement).replaceAll('\n', lineEnd);
  return text.slice(0, start) + inserted + text.slice(skip(start, wanted.length));
}
