import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from './files.ts';

export const isFolder = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();

/** The names in a folder, except those that start with a dot. */
export const namesIn = (folder: string): string[] =>
  listFolder(folder)
    .map(({ name }) => name)
    .filter((name) => !name.startsWith('.'));

export const foldersIn = (folder: string): string[] =>
  namesIn(folder).filter((name) => isFolder(path.join(folder, name)));
