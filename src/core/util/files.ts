import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { codeOf, UserError } from './errors.ts';
import { newId } from './ids.ts';

export const MB = 2 ** 20;

const PACKAGE_ROOT = path.dirname(createRequire(import.meta.url).resolve('steward-agent/package.json'));

/** A file or folder that ships with the package, such as `migrations`. */
export const packagePath = (name: string): string => path.join(PACKAGE_ROOT, name);

export const packageVersion = (): string => JSON.parse(fs.readFileSync(packagePath('package.json'), 'utf8')).version;

export const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

/** Text as editors save it: UTF-8 or UTF-16, else GB18030 or Windows-1252. Line ends are left as they are. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  const strictly = (encoding: string) => {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      return undefined;
    }
  };
  const utf8 = strictly('utf-8');
  if (utf8 !== undefined) return utf8;
  // An accented letter and its ASCII neighbour also read as one Chinese character; real Chinese has both bytes high.
  const high = (index: number) => (bytes[index] ?? 0) > 0x7f;
  let [paired, alone] = [0, 0];
  for (let index = 0; index < bytes.length; index++) {
    if (high(index) && (high(index - 1) || high(index + 1))) paired++;
    else if (high(index)) alone++;
  }
  return (paired > 2 * alone ? strictly('gb18030') : undefined) ?? decodeWindows1252(bytes);
}

// Some Node 20 releases decode this label as Latin-1, which loses curly quotes, dashes and the euro sign.
const WINDOWS_1252_HIGH = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';
const decodeWindows1252 = (bytes: Uint8Array): string =>
  Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\x80-\x9f]/g, (character) => WINDOWS_1252_HIGH.charAt(character.charCodeAt(0) - 0x80));

/** The file's text with `\n` line ends, or undefined when there is no such file. */
export function readText(file: string, limitMb = 20): string | undefined {
  try {
    // Most optional files are absent, and a thrown error costs far more than a look.
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (!stat) return undefined;
    if (stat.size > limitMb * 2 ** 20) throw new UserError(`${path.basename(file)} is larger than ${limitMb} MB.`);
    return decodeText(fs.readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function listFolder(folder: string): fs.Dirent[] {
  try {
    if (!fs.existsSync(folder)) return [];
    return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** Changes whenever the file does. Empty for a missing file. */
export function fileStamp(file: string): string {
  try {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    return stat ? `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : '';
  } catch (error) {
    if (isMissing(error)) return '';
    throw error;
  }
}

export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const handle = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(handle);
  } finally {
    fs.closeSync(handle);
  }
}

/** After a crash the file is whole: old or new. It keeps its permissions, and a link to it stays a link. */
export function writeAtomically(file: string, data: string | Uint8Array, newFileMode = 0o644): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const target = existing ? fs.realpathSync(file) : file;
  const folder = path.dirname(target);
  fs.mkdirSync(folder, { recursive: true });
  const temporary = path.join(folder, `.${newId()}.tmp`);
  try {
    fs.writeFileSync(temporary, data, { mode: existing?.mode ?? newFileMode, flush: true });
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
  syncFolder(folder);
}

/** The result, or undefined when the file is out of reach, unreadable or gone. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof UserError || codeOf(error)) return undefined;
    throw error;
  }
}
