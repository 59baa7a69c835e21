// Streams a folder into an archive, which is created atomically.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { isEmptied } from '../../core/store/created-mark.ts';
import { damageMark, faultOf, refuseDamaged } from '../../core/store/faults.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { isMissing, syncFolder } from '../../core/util/files.ts';
import { type Copy, chunksOf, copyDatabase, copyFile } from './copy.ts';
import { DATA, type Kind, kindOfFile, LABELS, type Label, MANIFEST, manifestLine } from './format.ts';
import { isDatabase, isLeftOut, isOperatorLinkPath, isToolWritable } from './layout.ts';
import type { BackupMessages } from './messages.ts';
import { freeBytes } from './rotate.ts';
import { withScratch } from './scratch.ts';
import { BLOCK, bytesOf, CHUNK, type Entry, headerOf, padding, shownName } from './tar.ts';

export interface Source {
  kind: Kind;
  folder: string;
  label: Label;
  /** Top-level names to leave out. */
  without?: string[];
  /** A top-level name to include, though archives normally leave it out. */
  also?: string;
  /** Fail rather than fill the disk, which the running bot needs. */
  leaveRoom?: boolean;
}

export interface Written {
  files: number;
  bytes: number;
  /** Warnings about single files. */
  notes: string[];
  /** Whether a client's damaged database was left out. */
  incomplete: boolean;
}

const MAX_NOTES = 20;
/** What `leaveRoom` leaves free: a tenth of the disk, and this at most. */
const RESERVE_BYTES = 2 ** 30;
const ROOM_CHECK_BYTES = 2 ** 20;
const RAW = { encoding: 'latin1' } as const;

/**
 * steward.db is copied before the clients: events move from it to their databases, which ignore repeats, so none is
 * lost. A database is copied before the memory files beside it, which must not be older than their mirror in it.
 */
const copyOrder = (name: string): number => (isDatabase(name) ? 0 : name === 'clients' ? 2 : 1);

const within = (file: string, folder: string): boolean => `${file}/`.startsWith(folder.replace(/\/?$/, '/'));

class Writer {
  files = 0;
  noted = 0;
  incomplete = false;
  readonly notes: string[] = [];
  readonly #spool: string;
  readonly #root: string;
  #bytesSinceRoomCheck = ROOM_CHECK_BYTES;

  constructor(
    readonly source: Source,
    readonly manifest: fs.promises.FileHandle,
    readonly put: (bytes: Buffer) => Promise<void>,
    readonly messages: BackupMessages,
    scratch: string,
  ) {
    this.#spool = path.join(scratch, 'spool');
    this.#root = fs.realpathSync(source.folder, RAW);
  }

  async write(): Promise<void> {
    const { kind, label } = this.source;
    const bytes = Buffer.from(JSON.stringify(label));
    const own = { mode: 0o600, mtime: Math.floor(label.at / 1000), type: 'File' } as const;
    await this.#add({ ...own, name: LABELS[kind], size: bytes.length }, [bytes]);
    await this.#visit(this.#root, '');
    const { size } = await this.manifest.stat();
    await this.put(headerOf({ ...own, name: MANIFEST, size }));
    for await (const chunk of chunksOf(this.manifest, size)) await this.put(chunk);
    await this.put(Buffer.concat([padding(size), Buffer.alloc(2 * BLOCK)]));
  }

  #inHome(name: string): string {
    return this.source.kind === 'client' ? `clients/id/${name}` : name;
  }

  #includes(name: string): boolean {
    const { also, without } = this.source;
    return name.split('/')[0] === also || !(isLeftOut(this.#inHome(name)) || without?.includes(name));
  }

  #note(kind: keyof BackupMessages['notes'], name: string): void {
    if (++this.noted <= MAX_NOTES) this.notes.push(this.messages.notes[kind](shownName(name)));
  }

  /** A file is copied to the spool and then into the archive, so it may need twice its size. */
  #requireRoom(size: number): void {
    this.#bytesSinceRoomCheck += size + BLOCK;
    if (!this.source.leaveRoom || this.#bytesSinceRoomCheck < ROOM_CHECK_BYTES) return;
    this.#bytesSinceRoomCheck = 0;
    const { free, total } = freeBytes(path.dirname(this.#spool));
    if (free - 2 * size < Math.min(RESERVE_BYTES, total / 10)) throw new UserError(this.messages.noRoom);
  }

  async #add(entry: Entry, content?: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void> {
    const hash = createHash('sha256');
    await this.put(headerOf(entry));
    for await (const chunk of content ?? []) {
      hash.update(chunk);
      await this.put(chunk);
    }
    if (entry.size % BLOCK) await this.put(padding(entry.size));
    await this.manifest.appendFile(manifestLine(entry, content && hash.digest('hex')));
  }

  /** Undefined if the file was deleted meanwhile, or is a tool's and cannot be read. */
  async #attempt<T>(name: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (name && isMissing(error)) return undefined;
      const denied = ['EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG'].includes(codeOf(error) ?? '');
      if (!denied || !isToolWritable(this.#inHome(name))) throw error;
      this.#note('unreadable', name);
      return undefined;
    }
  }

  async #visit(file: string, name: string): Promise<void> {
    const stat = await this.#attempt(name, () => fs.promises.lstat(bytesOf(file)));
    if (!stat) return;
    const mtime = Math.max(0, Math.floor(stat.mtimeMs / 1000));
    const entry = { name: name ? `${DATA}/${name}` : DATA, mode: stat.mode & 0o777, mtime, size: 0 };
    if (stat.isSymbolicLink()) return this.#link(file, name, { ...entry, type: 'SymbolicLink' });
    if (stat.isFile()) {
      this.#requireRoom(stat.size);
      return this.#file(file, name, { ...entry, type: 'File' });
    }
    if (!stat.isDirectory()) return;
    const children = await this.#attempt(name, () => fs.promises.readdir(bytesOf(file), RAW));
    await this.#add({ ...entry, type: 'Directory' });
    const nameOf = (child: string) => (name ? `${name}/${child}` : child);
    const orderOf = (child: string) => copyOrder(this.#inHome(nameOf(child)));
    const emptied = ['steward.db', 'client.db'].find(
      (child) => isDatabase(this.#inHome(nameOf(child))) && isEmptied(shownName(`${file}/${child}`)),
    );
    // A client's damage marker is archived, so a restore leaves that client stopped.
    if (emptied && !nameOf(emptied).startsWith('clients/')) refuseDamaged(shownName(`${file}/${emptied}`));
    if (emptied) this.#leaveOutDamaged(nameOf(emptied));
    for (const child of children?.sort((a, b) => orderOf(a) - orderOf(b)) ?? []) {
      if (child !== emptied && this.#includes(nameOf(child))) await this.#visit(`${file}/${child}`, nameOf(child));
    }
  }

  async #link(file: string, name: string, entry: Entry): Promise<void> {
    const target = await this.#attempt(name, () => fs.promises.readlink(bytesOf(file), RAW));
    if (target === undefined) return;
    const real = await fs.promises.realpath(bytesOf(file), RAW).catch(() => undefined);
    const leadsAway = real !== undefined && (path.isAbsolute(target) || target.split('/').includes('..'));
    if (leadsAway && isOperatorLinkPath(this.#inHome(name)) && !within(this.#root, real) && !within(file, real))
      return this.#visit(real, name);
    if (leadsAway && !within(real, this.#root)) this.#note('link', name);
    await this.#add({ ...entry, target });
  }

  #leaveOutDamaged(name: string): undefined {
    this.incomplete = true;
    this.#note('damaged', name);
  }

  /** A client's damaged database must not fail the backup. A marker replaces it, and keeps the client stopped. */
  async #database(file: string, name: string, entry: Entry): Promise<Copy | undefined> {
    const ofClient = name.startsWith('clients/');
    const marked = ofClient && fs.existsSync(damageMark(file));
    try {
      if (!marked) return await copyDatabase(file, this.#spool);
    } catch (error) {
      if (!ofClient || faultOf(error) !== 'damaged') throw error;
      this.files++;
      await this.#add({ ...entry, name: damageMark(entry.name) }, []);
    }
    return this.#leaveOutDamaged(name);
  }

  async #file(file: string, name: string, entry: Entry): Promise<void> {
    const copy: Copy | undefined = await this.#attempt(name, () =>
      isDatabase(this.#inHome(name))
        ? this.#database(shownName(file), name, entry)
        : copyFile(bytesOf(file), this.#spool),
    );
    if (!copy) return;
    if (copy.changing) this.#note('changing', name);
    this.files++;
    if (copy.bytes) return this.#add({ ...entry, size: copy.size }, [copy.bytes]);
    const spool = await fs.promises.open(this.#spool);
    await this.#add({ ...entry, size: copy.size }, chunksOf(spool, copy.size)).finally(() => spool.close());
  }
}

async function fill(archive: string, source: Source, messages: BackupMessages): Promise<Omit<Written, 'bytes'>> {
  const scratch = path.dirname(archive);
  const manifest = await fs.promises.open(path.join(scratch, MANIFEST), 'a+');
  const gzip = zlib.createGzip({ level: 3, chunkSize: CHUNK });
  const stored = pipeline(gzip, fs.createWriteStream(archive, { mode: 0o600, flush: true, highWaterMark: 4 * CHUNK }));
  // A full disk ends the pipeline, after which a write may never call back.
  let abandon: (error: unknown) => void = () => {};
  const ended = stored.catch((error: unknown) => abandon(error));
  const put = (bytes: Buffer) =>
    new Promise<void>((resolve, reject) => {
      abandon = reject;
      gzip.write(bytes, (error) => (error ? reject(gzip.errored ?? error) : resolve()));
    });
  try {
    const writer = new Writer(source, manifest, put, messages, scratch);
    await writer.write();
    gzip.end();
    await stored;
    const { files, notes, noted, incomplete } = writer;
    if (noted > notes.length) notes.push(messages.moreNotes(noted - notes.length));
    return { files, incomplete, notes };
  } finally {
    gzip.destroy();
    await Promise.all([ended, manifest.close()]);
  }
}

/** Overwrites an existing file only if it is empty or an archive of the same kind. */
export async function writeArchive(source: Source, given: string, messages: BackupMessages): Promise<Written> {
  const existing = fs.statSync(given, { throwIfNoEntry: false });
  const file = existing ? fs.realpathSync(given) : path.resolve(given);
  const isOwn = existing && /^(steward\.lock|(steward|client)\.db.*)$/.test(path.basename(file));
  if (existing && (isOwn || !existing.isFile() || (existing.size > 0 && (await kindOfFile(file)) !== source.kind)))
    throw new UserError(messages.wontReplace(given));
  return withScratch(path.dirname(file), async (scratch) => {
    const archive = path.join(scratch, 'archive');
    const written = await fill(archive, source, messages);
    await fs.promises.rename(archive, file);
    syncFolder(path.dirname(file));
    return { ...written, bytes: fs.statSync(file).size };
  });
}
