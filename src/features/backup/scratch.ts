import fs from 'node:fs';
import path from 'node:path';
import { DAY } from '../../core/util/clock.ts';
import { listFolder } from '../../core/util/files.ts';
import { newId } from '../../core/util/ids.ts';

export const SCRATCH_PREFIX = '.steward-partial-';

/** False for a link, which an archive could point anywhere. */
export const isRegularFile = (file: string): boolean =>
  fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

export const remove = (file: string): Promise<void> => fs.promises.rm(file, { recursive: true, force: true });

/** Runs `work` in a private temporary folder in `parent`, which is removed when the work or the process ends. */
export async function withScratch<T>(
  parent: string,
  work: (folder: string) => Promise<T>,
  prefix = SCRATCH_PREFIX,
): Promise<T> {
  // A killed process leaves its folder behind.
  for (const { name } of listFolder(parent).filter((entry) => entry.name.startsWith(prefix))) {
    const changed = fs.lstatSync(path.join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changed < Date.now() - DAY) await remove(path.join(parent, name)).catch(() => {});
  }
  const folder = path.join(parent, prefix + newId());
  const atExit = () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  process.once('exit', atExit);
  try {
    return await work(folder);
  } finally {
    process.off('exit', atExit);
    await remove(folder);
  }
}

/** Exits on a signal, so that the exit handlers remove the scratch folders. */
export function exitOnSignals(): void {
  process.once('SIGINT', () => process.exit(130));
  process.once('SIGTERM', () => process.exit(143));
}
