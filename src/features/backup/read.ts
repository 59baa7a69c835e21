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
import type { BackupMessages } from './messages.ts';
import { bytesOf, CHUNK, type Entry, InvalidTar, rawName, shownName, TarReader } from './tar.ts';

export interface ReadOptions {
  file: string;
  kind: Kind;
  messages: BackupMessages;
  /** An empty folder to unpack into, which the caller removes on failure. Without it nothing is written. */
  into?: string;
  /** The path of the one file to unpack, with the folders that lead to it. A `*` stands for any folder. */
  only?: string;
}

const VERSION_AT = 60;

function labelOf(bytes: Buffer, { file, kind, messages }: ReadOptions): Label {
  const written = parseJson(bytes) as { format?: number; steward?: string } | undefined;
  const newer = new UserError(messages.newer(file, String(written?.steward)));
  if (Number(written?.format) > FORMAT) throw newer;
  const label = labelSchema.safeParse(written).data;
  if (!label || (kind === 'client' && !label.client)) throw new InvalidTar('its label cannot be read');
  const { install, client } = label.schemas;
  if (client > knownVersion('client') || (kind === 'home' && install > knownVersion('install'))) throw newer;
  return label;
}

/** An entry must be directly inside a folder that the archive just created, so no name or link can escape. */
function checkPosition(open: string[], { name, type, size }: Entry): void {
  const base = name.slice(name.lastIndexOf('/') + 1);
  const parent = name.slice(0, -base.length - 1);
  const isRoot = name === DATA && type === 'Directory' && open.length === 0;
  const odd = ['', '.', '..'].includes(base) || base.includes('\0') || base.includes(path.sep);
  if (!isRoot && (odd || !open.includes(parent) || (type !== 'File' && size > 0)))
    throw new InvalidTar(`${shownName(name)} is out of place`);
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
    for await (const chunk of content) await handle.appendFile(chunk);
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

async function readEntries(tar: TarReader, options: ReadOptions): Promise<{ label: Label; files: number }> {
  const { file, kind, messages, into, only } = options;
  const first = await tar.next();
  if (!first) throw new InvalidTar('it is empty');
  const bytes = await tar.whole(first.size);
  const label = labelOf(bytes, options);
  const actual = createHash('sha256').update(manifestLine(first, sha256(bytes)));
  const open: string[] = [];
  let [files, newer] = [0, false];
  let entry = await tar.next();
  for (; entry && entry.name !== MANIFEST; entry = await tar.next()) {
    checkPosition(open, entry);
    const { name, type, size } = entry;
    const hash = createHash('sha256');
    let start = Buffer.alloc(0);
    const content = (async function* () {
      for await (const chunk of tar.content(size)) {
        hash.update(chunk);
        if (start.length < 100) start = Buffer.concat([start, chunk.subarray(0, 100)]);
        yield chunk;
      }
    })();
    if (into && (!only || leadsTo(name, only))) await unpack(entry, content, into);
    else for await (const _ of content);
    actual.update(manifestLine(entry, type === 'File' ? hash.digest('hex') : undefined));
    if (type === 'File') files++;
    const inHome = name.replace(`${DATA}/`, kind === 'client' ? 'clients/id/' : '');
    if (isDatabase(inHome) && start.length >= 100)
      newer ||= start.readInt32BE(VERSION_AT) > knownVersion(inHome === 'steward.db' ? 'install' : 'client');
  }
  if (!entry) throw new InvalidTar('it has no manifest');
  const listed = createHash('sha256');
  for await (const chunk of tar.content(entry.size)) listed.update(chunk);
  if (listed.digest('hex') !== actual.digest('hex')) throw new InvalidTar('its content differs from its manifest');
  await tar.finish();
  if (newer) throw new UserError(messages.newer(file, label.steward));
  return { label, files };
}

export async function readArchive(options: ReadOptions): Promise<{ label: Label; files: number }> {
  const { file, kind, messages } = options;
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UserError(messages.noFile(file));
  const found = await kindOfFile(file);
  if (found !== kind) throw new UserError(found ? messages.otherKind[found](file) : messages.notArchive(file));
  // Stream errors surface in the tar reader, so the callback ignores them.
  const stream = pipeline(
    fs.createReadStream(file, { highWaterMark: CHUNK }),
    zlib.createGunzip({ chunkSize: CHUNK }),
    () => {},
  );
  try {
    return await readEntries(new TarReader(stream), options);
  } catch (error) {
    if (error instanceof UserError || (error instanceof Error && 'syscall' in error)) throw error;
    const why = codeOf(error) === 'Z_BUF_ERROR' ? 'it ends early' : messageOf(error);
    throw new UserError(messages.damaged(file, why), { cause: error });
  } finally {
    stream.destroy();
  }
}
