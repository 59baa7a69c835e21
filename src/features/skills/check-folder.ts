// Skills in any folder, such as a checkout or another tool's library. It needs no home.
import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../core/util/encoding.ts';
import { codeOf, messageOf, UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { SKILL_FILE } from './bundle.ts';
import { parseSkill } from './format.ts';

export type Checked = { path: string; name: string; description: string; warnings: string[] } & (
  | { ok: true }
  | { ok: false; reason: string }
);

const SKIPPED = /^(\.git|node_modules|__MACOSX)$/;
const MAX_BYTES = 2 ** 20;

function broken(file: string, error: unknown): Checked {
  const reason = codeOf(error) ? `It cannot be read (${codeOf(error)}).` : messageOf(error);
  const name = path.basename(path.dirname(path.resolve(file)));
  return { path: file, ok: false, name, description: '', warnings: [reason], reason };
}

function check(file: string): Checked {
  try {
    if (path.basename(file) !== SKILL_FILE) throw new UserError(`It must be named ${SKILL_FILE}, in that letter case.`);
    const stat = fs.statSync(file);
    if (!stat.isFile()) throw new UserError('It is not a file.');
    if (stat.size > MAX_BYTES) throw new UserError('It is larger than 1 MB. Move the details into other files.');
    const folderName = path.basename(path.dirname(path.resolve(file)));
    const { name, description, warnings } = parseSkill(decodeText(fs.readFileSync(file)), folderName);
    return { path: file, ok: true, name, description, warnings };
  } catch (error) {
    return broken(file, error);
  }
}

export function isFolder(file: string): boolean {
  try {
    return fs.statSync(file).isDirectory();
  } catch {
    return false;
  }
}

/** Every SKILL.md at any depth. Libraries are often made of links, so they are followed, to each folder once. */
export function checkFolder(folder: string, seen = new Set<string>()): Checked[] {
  let names: string[];
  try {
    const real = fs.realpathSync(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    names = listFolder(folder).map(({ name }) => name);
  } catch (error) {
    return [broken(path.join(folder, SKILL_FILE), error)];
  }
  const own = names.includes(SKILL_FILE) ? SKILL_FILE : names.find((name) => /^skill\.md$/i.test(name));
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    if (name === own) return [check(file)];
    return !SKIPPED.test(name) && isFolder(file) ? checkFolder(file, seen) : [];
  });
}
