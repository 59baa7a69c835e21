// A skill's folder as plain data. Its hash covers every file, so a changed script is a new version.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../core/util/encoding.ts';
import { UserError } from '../../core/util/errors.ts';
import { fileStamp, listFolder, syncFolder } from '../../core/util/files.ts';
import { newId, sha256 } from '../../core/util/ids.ts';
import { type ParsedSkill, parseSkill } from './format.ts';

export interface SkillFile {
  /** Relative, with forward slashes. */
  path: string;
  bytes: Buffer;
  executable?: boolean;
}

export type Bundle = SkillFile[];

export const SKILL_FILE = 'SKILL.md';
export const MAX_BUNDLE = 20 * 2 ** 20;
export const MAX_FILES = 1000;

// Opening a skill in an editor, or running its script, must not make a new version of it.
export const IGNORED_FILES =
  /^(\.git|\.venv|\.DS_Store|__MACOSX|__pycache__|node_modules|Thumbs\.db|\.[_#].*|\..*\.sw[a-p]|.*~)$/;

export const isCaseFile = (file: string): boolean => /^cases\/[^./][^/]*\.ya?ml$/i.test(file);

/** Links are left out, so nothing outside the folder is ever read as part of it. */
export const filesIn = (folder: string, prefix = ''): string[] =>
  listFolder(folder)
    .filter(({ name }) => !IGNORED_FILES.test(name))
    .flatMap((entry) => {
      if (entry.isDirectory()) return filesIn(path.join(folder, entry.name), `${prefix}${entry.name}/`);
      return entry.isFile() || (!prefix && entry.name === SKILL_FILE && entry.isSymbolicLink())
        ? [`${prefix}${entry.name}`]
        : [];
    });

export const stampOf = (folder: string): string =>
  sha256(
    filesIn(folder)
      .map((file) => `${file} ${fileStamp(path.join(folder, file))}`)
      .join('\n'),
  ).slice(0, 16);

export function readBundle(folder: string): Bundle {
  const files = filesIn(folder).map((file) => ({ file, stat: fs.statSync(path.join(folder, file)) }));
  if (files.length > MAX_FILES || files.reduce((sum, { stat }) => sum + stat.size, 0) > MAX_BUNDLE) {
    throw new UserError(`The skill ${path.basename(folder)} is too large: the limit is ${MAX_FILES} files and 20 MB.`);
  }
  return files.map(({ file, stat }) => ({
    path: file,
    bytes: fs.readFileSync(path.join(folder, file)),
    executable: (stat.mode & 0o100) !== 0,
  }));
}

export const hashOf = (bundle: Bundle): string =>
  sha256(
    bundle
      .map((file) => `${file.path}\0${sha256(file.bytes)}`)
      .sort()
      .join('\n'),
  );

export const shortHash = (hash: string): string => hash.slice(0, 8);

export const textOf = (bundle: Bundle, file = SKILL_FILE): string =>
  decodeText(bundle.find(({ path }) => path === file)?.bytes ?? Buffer.alloc(0)).replace(/\r\n?/g, '\n');

export const parseBundle = (bundle: Bundle, name: string): ParsedSkill =>
  parseSkill(textOf(bundle), path.basename(name));

/** The same files with another SKILL.md. */
export const withText = (bundle: Bundle, text: string): Bundle => [
  { path: SKILL_FILE, bytes: Buffer.from(text) },
  ...bundle.filter((file) => file.path !== SKILL_FILE),
];

/** Writes the files into a hidden folder under `parent`, so that it can be renamed into place atomically. */
export function writeTempFolder(parent: string, bundle: Bundle): string {
  const folder = path.join(parent, `.incoming-${newId()}`);
  for (const file of bundle) {
    const target = path.resolve(folder, file.path);
    if (!target.startsWith(folder + path.sep)) throw new UserError(`The path ${file.path} leaves the skill's folder.`);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, file.bytes, { mode: file.executable ? 0o755 : 0o644, flush: true });
  }
  syncFolder(folder);
  return folder;
}

/** Renames a folder to `name` under `parent`, or to the next free `name-2`, `name-3`. Returns the name that it got. */
export function moveInto(from: string, parent: string, name: string): string {
  fs.mkdirSync(parent, { recursive: true });
  let free = name;
  for (let count = 2; fs.lstatSync(path.join(parent, free), { throwIfNoEntry: false }); count++)
    free = `${name}-${count}`;
  fs.renameSync(from, path.join(parent, free));
  syncFolder(parent);
  return free;
}

export const gitMode = ({ executable }: SkillFile): string => (executable ? '100755' : '100644');

export const gitHash = ({ bytes }: SkillFile): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
