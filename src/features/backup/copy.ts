// Makes a consistent copy of a file or a database that may be written to meanwhile.
import fs from 'node:fs';
import Sqlite from 'better-sqlite3';
import { messageOf, UserError } from '../../core/util/errors.ts';
import { MB } from '../../core/util/files.ts';
import { kindOf } from './format.ts';
import { CHUNK } from './tar.ts';

const TRIES = 3;
const PAGES_PER_STEP = 256;

/** The content is `bytes`, or else it is in the spool file. */
export interface Copy {
  bytes?: Buffer;
  size: number;
  changing?: boolean;
}

/** Never read through `fs`: closing any handle on the file would drop this process's locks on it. */
export async function copyDatabase(file: string, spool: string): Promise<Copy> {
  let source: Sqlite.Database | undefined;
  try {
    await fs.promises.rm(spool, { force: true });
    source = new Sqlite(file, { fileMustExist: true });
    // Without one read transaction around it, each commit of the bot would start the copy again.
    source.exec('PRAGMA cache_size = -2000; BEGIN; SELECT count(*) FROM sqlite_schema');
    await source.backup(spool, { progress: () => PAGES_PER_STEP });
    return { size: (await fs.promises.stat(spool)).size };
  } catch (error) {
    throw new UserError(`Cannot copy ${file}: ${messageOf(error)}`, { cause: error });
  } finally {
    source?.close();
  }
}

/** Reuses one buffer, so each chunk must be consumed before the next is requested. */
export async function* chunksOf(handle: fs.promises.FileHandle, size: number): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK));
  for (let at = 0; at < size; ) {
    const { bytesRead } = await handle.read(buffer, 0, Math.min(buffer.length, size - at), at);
    if (!bytesRead) return;
    at += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

async function readOnce(handle: fs.promises.FileHandle, size: number, spool: string): Promise<Copy> {
  if (size > MB) {
    await fs.promises.writeFile(spool, chunksOf(handle, size));
    return { size: (await fs.promises.stat(spool)).size };
  }
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(size), 0, size, 0);
  return { bytes: buffer.subarray(0, bytesRead), size: bytesRead };
}

/** Undefined if the file is itself a backup, or is no longer a regular file. */
export async function copyFile(file: Buffer, spool: string): Promise<Copy | undefined> {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const handle = await fs.promises.open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    let before = await handle.stat();
    if (!before.isFile() || (await kindOf(handle)) === 'home') return undefined;
    for (let tries = 1; ; tries++) {
      const copy = await readOnce(handle, before.size, spool);
      const after = await handle.stat();
      const changing = after.size !== copy.size || after.mtimeMs !== before.mtimeMs;
      if (!changing || tries === TRIES) return { ...copy, changing };
      before = after;
    }
  } finally {
    await handle.close();
  }
}
