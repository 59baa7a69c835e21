// Reads an archive to its end, optionally unpacks it, and verifies every entry against the manifest.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream';
import zlib from 'node:zlib';
import { knownVersion } from '../../core/store/migrations.ts';
import { codeOf, messageOf, UserError } from '../../core/util/errors.ts';
import { sha256 } from '../../core/util/ids.ts';
import { parseJson } from '../../core/util/text.ts';
import { DATA, FORMAT, type Kind, kindOfFile, type Label, labelSchema, MANIFEST, manifestLine } from './format.ts';
import { isDatabase } from './layout.ts';
import type { KeepingWording } from './messages.ts';
import { bytesOf, Damage, type Entry, PIECE, rawName, shownName, TarReader } from './tar.ts';

export interface Reading {
  file: string;
  kind: Kind;
  say: KeepingWording;
  /** An empty folder to unpack into, which the caller removes on failure. Without it nothing is written. */
  into?: string;
  /** The path of the one file to unpack, with the folders that lead to it. A `*` stands for any folder. */
  only?: string;
}

const VERSION_AT = 60;

function labelOf(bytes: Buffer, { file, kind, say }: Reading): Label {
  const written = parseJson(bytes) as { format?: number; steward?: string } | undefined;
  const newer = new UserError(say.newer(file, String(written?.steward)));
  if (Number(written?.format) > FORMAT) throw newer;
  const label = labelSchema.safeParse(written).data;
  if (!label || (kind === 'client' && !label.client)) throw new Damage('its label cannot be read');
  const { install, client } = label.schemas;
  if (client > knownVersion('client') || (kind === 'home' && install > knownVersion('install'))) throw newer;
  return label;
}

/** An entry must be directly inside a folder that the archive just created, so no name or link can escape. */
function enter(open: string[], { name, type, size }: Entry): void {
  const base = name.slice(name.lastIndexOf('/') + 1);
  const parent = name.slice(0, -base.length - 1);
  const isRoot = name === DATA && type === 'Directory' && open.length === 0;
  const odd = ['', '.', '..'].includes(base) || base.includes('\0') || base.includes(path.sep);
  if (!isRoot && (odd || !open.includes(parent) || (type !== 'File' && size > 0)))
    throw new Damage(`${shownName(name)} is out of place`);
  open.length = open.indexOf(parent) + 1;
  if (type === 'Directory') open.push(name);
}

async function unpack(entry: Entry, content: AsyncIterable<Buffer>, into: string): Promise<void> {
  const { name, type, mode, mtime, target = '' } = entry;
  if (name === DATA) return;
  const file = bytesOf(rawName(into) + name.slice(DATA.length));
  if (type === 'Directory') return fs.promises.mkdir(file, (mode & 0o777) | 0o700);
  if (type === 'SymbolicLink') return fs.promises.symlink(bytesOf(target), file);
  const handle = await fs.promises.open(file, 'wx', 0o600);
  try {
    for await (const piece of content) await handle.appendFile(piece);
    await handle.chmod(mode & 0o777);
    await handle.utimes(mtime, mtime);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

function leadsTo(name: string, only: string): boolean {
  const wanted = `${DATA}/${only}`.split('/');
  return name.split('/').every((part, depth) => wanted[depth] === part || wanted[depth] === '*');
}

async function readEntries(tar: TarReader, reading: Reading): Promise<{ label: Label; files: number }> {
  const { file, kind, say, into, only } = reading;
  const first = await tar.next();
  if (!first) throw new Damage('it is empty');
  const bytes = await tar.whole(first.size);
  const label = labelOf(bytes, reading);
  const met = createHash('sha256').update(manifestLine(first, sha256(bytes)));
  const open: string[] = [];
  let [files, newer] = [0, false];
  let entry = await tar.next();
  for (; entry && entry.name !== MANIFEST; entry = await tar.next()) {
    enter(open, entry);
    const { name, type, size } = entry;
    const hash = createHash('sha256');
    let start = Buffer.alloc(0);
    const content = (async function* () {
      for await (const piece of tar.content(size)) {
        hash.update(piece);
        if (start.length < 100) start = Buffer.concat([start, piece.subarray(0, 100)]);
        yield piece;
      }
    })();
    if (into && (!only || leadsTo(name, only))) await unpack(entry, content, into);
    else for await (const _ of content);
    met.update(manifestLine(entry, type === 'File' ? hash.digest('hex') : undefined));
    if (type === 'File') files++;
    const inHome = name.replace(`${DATA}/`, kind === 'client' ? 'clients/id/' : '');
    if (isDatabase(inHome) && start.length >= 100)
      newer ||= start.readInt32BE(VERSION_AT) > knownVersion(inHome === 'steward.db' ? 'install' : 'client');
  }
  if (!entry) throw new Damage('it has no manifest');
  const listed = createHash('sha256');
  for await (const piece of tar.content(entry.size)) listed.update(piece);
  if (listed.digest('hex') !== met.digest('hex')) throw new Damage('its content differs from its manifest');
  await tar.finish();
  if (newer) throw new UserError(say.newer(file, label.steward));
  return { label, files };
}

export async function readArchive(reading: Reading): Promise<{ label: Label; files: number }> {
  const { file, kind, say } = reading;
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UserError(say.noFile(file));
  const found = await kindOfFile(file);
  if (found !== kind) throw new UserError(found ? say.otherKind[found](file) : say.notArchive(file));
  // Stream errors surface in the tar reader, so the callback ignores them.
  const stream = pipeline(
    fs.createReadStream(file, { highWaterMark: PIECE }),
    zlib.createGunzip({ chunkSize: PIECE }),
    () => {},
  );
  try {
    return await readEntries(new TarReader(stream), reading);
  } catch (error) {
    if (error instanceof UserError || (error instanceof Error && 'syscall' in error)) throw error;
    const why = codeOf(error) === 'Z_BUF_ERROR' ? 'it ends early' : messageOf(error);
    throw new UserError(say.damaged(file, why), { cause: error });
  } finally {
    stream.destroy();
  }
}
