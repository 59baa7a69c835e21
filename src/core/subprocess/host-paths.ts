// Which files of the host a confined program needs in order to run.
import fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { resolveHome } from '../clients/home.ts';
import { tryFileOperation } from '../util/files.ts';
import { findProgram } from '../util/find-program.ts';

const MAX_LINKS = 40;
const PROJECT_FILES = ['package.json', 'pyproject.toml', 'pyvenv.cfg'];
const GENERAL = ['/', '/etc', '/home', '/media', '/mnt', '/opt', '/run', '/srv', '/tmp', '/usr', '/usr/local', '/var'];

export const realPath = (file: string): string | undefined => tryFileOperation(() => fs.realpathSync.native(file));

export const isWithin = (file: string, folder: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);

/** Nearest first. */
function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

/** Whether it is a shared folder such as /usr or ~, which is never mounted whole for the sake of one file. */
export function isGeneralFolder(folder: string): boolean {
  const personal = ['', '.local', '.config', '.cargo'].map((name) => path.join(homedir(), name));
  const general = [...GENERAL, '/var/lib', tmpdir(), ...personal, resolveHome(process.env)];
  return general.some((one) => one === folder || realPath(one) === folder);
}

/** Each symbolic link that is followed on the way to a file, with its target as written. */
export function linksOnPath(file: string): [string, string][] {
  if (!realPath(file)) return [];
  const links: [string, string][] = [];
  const ahead = file.split(path.sep);
  for (let at: string = path.sep; ahead.length && links.length < MAX_LINKS; ) {
    const next = path.join(at, ahead.shift() ?? '');
    if (!fs.lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
      at = next;
      continue;
    }
    const target = fs.readlinkSync(next);
    links.push([next, target]);
    ahead.unshift(...target.split(path.sep));
    if (path.isAbsolute(target)) at = path.sep;
  }
  return links;
}

/** Wherever Node looks for the packages that a script imports. */
export const packageFolders = (script: string): string[] =>
  foldersAbove(script).map((folder) => path.join(folder, 'node_modules'));

/** The paths that a script needs: itself, its folder, its project and its packages. */
export function scriptFiles(script: string): string[] {
  const real = realPath(script) ?? script;
  const above = foldersAbove(real);
  const general = above.findIndex(isGeneralFolder);
  const candidates = above.slice(0, general);
  const project = candidates.find((folder) => PROJECT_FILES.some((name) => fs.existsSync(path.join(folder, name))));
  return [script, ...candidates.slice(0, 1), ...(project ? [project] : []), ...packageFolders(real)];
}

/** What a script may run: the words of its `#!` line, and the path after an `exec`. None for a binary. */
function startedBy(file: string): string[] {
  const start = Buffer.alloc(4096);
  tryFileOperation(() => {
    const descriptor = fs.openSync(file, 'r');
    try {
      fs.readSync(descriptor, start);
    } finally {
      fs.closeSync(descriptor);
    }
  });
  const text = start.toString();
  const words = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/);
  return words ? [...words, ...(text.match(/(?<=\bexec ['"]?)\/[^\s'"]+/g) ?? [])] : [];
}

/** Where a program is installed, and its interpreter too: a virtual environment, a version manager's folder. */
export function programFiles(program: string, searchPath = process.env.PATH): string[] {
  const files: string[] = [];
  const programs = new Set([program]);
  for (const one of programs) {
    const real = realPath(one) ?? one;
    const started = startedBy(real);
    for (const file of [real, ...linksOnPath(one).map(([link]) => link)]) {
      if (realPath(file) !== real) continue;
      const folder = path.dirname(file);
      const prefix = path.dirname(folder);
      const installed = /^(s?bin|shims)$/.test(path.basename(folder)) ? [prefix, path.join(prefix, 'lib')] : [];
      files.push(...[folder, ...installed].filter((part) => !isGeneralFolder(part)));
    }
    files.push(one, real, ...(started.length ? scriptFiles(real) : []));
    for (const next of started.flatMap((word) => findProgram(word, searchPath) ?? [])) programs.add(next);
  }
  return files;
}
