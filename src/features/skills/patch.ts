// Two versions of a skill as a patch that `git apply` takes, byte for byte.

import { isUtf8 } from 'node:buffer';
import { deflateSync } from 'node:zlib';
import { structuredPatch } from 'diff';
import { type Bundle, gitHash, gitMode, type SkillFile } from './bundle.ts';

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_PER_LINE = 52;
const MAX_EDITS = 2000;

function quoted(name: string): string {
  if (/^[\w./+-]+$/.test(name)) return name;
  const escaped = [...Buffer.from(name)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w ./+-]/.test(character) ? character : `\\${byte.toString(8).padStart(3, '0')}`;
  });
  return `"${escaped.join('')}"`;
}

function binaryPatch(bytes: Buffer): string[] {
  const packed = deflateSync(bytes);
  const lines: string[] = [];
  for (let start = 0; start < packed.length; start += BYTES_PER_LINE) {
    const chunk = packed.subarray(start, start + BYTES_PER_LINE);
    const padded = Buffer.concat([chunk], Math.ceil(chunk.length / 4) * 4);
    // The line starts with the chunk's length, as A to Z and then a to z.
    let line = BASE85.charAt(9 + chunk.length);
    for (let at = 0; at < padded.length; at += 4)
      for (let power = 4; power >= 0; power--) line += BASE85[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85];
    lines.push(line);
  }
  return ['GIT binary patch', `literal ${bytes.length}`, lines.join('\n'), ''];
}

/** Control characters go as binary too, so that a patch is safe to print on a terminal. */
const isText = (bytes: Buffer): boolean =>
  isUtf8(bytes) && !/[^\P{Cc}\t\n]|\p{Bidi_Control}/u.test(bytes.toString().replaceAll('\r\n', '\n'));

function textPatch(from: string, to: string, old: Buffer, now: Buffer): string[] | undefined {
  if (!isText(old) || !isText(now)) return undefined;
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = structuredPatch('', '', old.toString(), now.toString(), '', '', options);
  const range = (start: number, count: number) => `${count ? start : start - 1},${count}`;
  const hunks = patch?.hunks.map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join('\n')}`,
  );
  return hunks && [`--- ${from}`, `+++ ${to}`, ...hunks];
}

function filePatch(file: string, had: SkillFile | undefined, has: SkillFile | undefined): string[] {
  const [a, b] = [quoted(`a/${file}`), quoted(`b/${file}`)];
  const [oldMode, newMode] = [had, has].map((one) => one && gitMode(one));
  const [oldHash, newHash] = [had, has].map((one) => (one ? gitHash(one) : '0'.repeat(40)));
  if (oldMode === newMode && oldHash === newHash) return [];
  const [old, now] = [had?.bytes ?? Buffer.alloc(0), has?.bytes ?? Buffer.alloc(0)];
  const lines = [`diff --git ${a} ${b}`];
  if (!had) lines.push(`new file mode ${newMode}`);
  else if (!has) lines.push(`deleted file mode ${oldMode}`);
  else if (oldMode !== newMode) lines.push(`old mode ${oldMode}`, `new mode ${newMode}`);
  if (oldHash !== newHash) lines.push(`index ${oldHash}..${newHash}`);
  if (old.equals(now)) return lines;
  return [...lines, ...(textPatch(had ? a : '/dev/null', has ? b : '/dev/null', old, now) ?? binaryPatch(now))];
}

/** `folder` is the skill's, with forward slashes. Empty if nothing differs. */
export function gitPatch(folder: string, before: Bundle, after: Bundle): string {
  const at = (bundle: Bundle, file: string) => bundle.find(({ path }) => path === file);
  return [...new Set([...before, ...after].map(({ path }) => path))]
    .sort()
    .flatMap((file) => filePatch(`${folder}/${file}`, at(before, file), at(after, file)))
    .map((line) => `${line}\n`)
    .join('');
}
