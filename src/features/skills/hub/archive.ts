// Downloads and reads zip and tar archives in memory. Nothing is unpacked to disk, so a refusal leaves nothing behind.
import fs from 'node:fs';
import { unescape as decodeLeniently } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { crc32, createGunzip } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { decodeText } from '../../../core/util/encoding.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { MB } from '../../../core/util/files.ts';
import type { HubMessages } from './messages.ts';
import { isSecure, type Source } from './source.ts';
import {
  type Entry,
  FETCH_SECONDS,
  MAX_ARCHIVE,
  MAX_ENTRIES,
  MAX_UNPACKED,
  requireSafePath,
  type Tree,
  treeOf,
} from './tree.ts';

type Content = () => Promise<Buffer>;
/** Throws as soon as the archive is over a limit. A folder has no content. */
type Admit = (entry: Entry, content: Content | undefined) => void;

const UTF8_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
const [TYPE_BITS, FILE, FOLDER] = [0o170000, 0o100000, 0o040000];
/** Each entry of a tar has a header, padding, and often an extended header. */
const MAX_TAR = MAX_UNPACKED + MAX_ENTRIES * 2048;

async function readZip(bytes: Buffer, admit: Admit, messages: HubMessages): Promise<void> {
  const { default: yauzl } = await import('yauzl');
  // `validateEntrySizes` stops an entry that unpacks to more than it declared.
  const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: true });
  for await (const entry of zip.eachEntry()) {
    const { generalPurposeBitFlag: flags, fileNameRaw, extraFields, uncompressedSize: size } = entry;
    // macOS writes UTF-8 names without saying so, and Chinese Windows writes GBK.
    const declared = flags & UTF8_FLAG || extraFields.some(({ id }) => id === UNICODE_PATH_FIELD);
    const path = declared ? yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, true) : decodeText(fileNameRaw);
    if (entry.isEncrypted()) throw new UserError(messages.encrypted);
    const mode = entry.externalFileAttributes >>> 16;
    const link = ![0, FILE, FOLDER].includes(mode & TYPE_BITS);
    const content = async () => {
      const data = await buffer(await zip.openReadStreamPromise(entry));
      if (crc32(data) !== entry.crc32) throw new UserError(messages.damaged(path));
      return data;
    };
    admit({ path, link, size, executable: (mode & 0o100) !== 0 }, path.endsWith('/') ? undefined : content);
  }
}

async function readTar(bytes: Buffer, admit: Admit, messages: HubMessages): Promise<void> {
  const { Parser } = await import('tar/parse');
  const parser = new Parser({ strict: true });
  let failure: unknown;
  const onEntry = (entry: ReadEntry) => {
    const { path, size, type, mode = 0 } = entry;
    const chunks: Buffer[] = [];
    const link = !['File', 'OldFile', 'ContiguousFile'].includes(type);
    const content = type === 'Directory' ? undefined : async () => Buffer.concat(chunks);
    try {
      admit({ path, link, size, executable: (mode & 0o100) !== 0 }, content);
      entry.on('data', (chunk) => chunks.push(chunk));
    } catch (error) {
      failure ??= error;
      parser.abort(new Error('refused'));
    }
  };
  parser.on('entry', onEntry).on('ignoredEntry', onEntry);
  parser.on('error', (error) => {
    failure ??= error;
  });
  const stream: AsyncIterable<Buffer> | Buffer[] =
    bytes[0] === 0x1f && bytes[1] === 0x8b ? createGunzip().end(bytes) : [bytes];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_TAR) throw new UserError(messages.unpacksTooLarge(MAX_UNPACKED / MB));
    parser.write(chunk);
    if (failure) throw failure;
  }
  parser.end();
  if (failure) throw failure;
}

export async function readArchive(bytes: Buffer, messages: HubMessages): Promise<Tree> {
  const contents = new Map<Entry, Content>();
  let [count, size] = [0, 0];
  const admit: Admit = (entry, content) => {
    size += entry.size;
    if (++count > MAX_ENTRIES) throw new UserError(messages.tooMany(MAX_ENTRIES));
    if (size > MAX_UNPACKED) throw new UserError(messages.unpacksTooLarge(MAX_UNPACKED / MB));
    const path = entry.path.replace(/^(\.\/)+/, '').replace(/\/$/, '');
    if (!content && (path === '' || path === '.')) return;
    requireSafePath(path, messages);
    if (content) contents.set({ ...entry, path }, content);
  };
  try {
    await (bytes.toString('latin1', 0, 4).match(/^PK\p{Cc}/u) ? readZip : readTar)(bytes, admit, messages);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(messages.damaged(messageOf(error)));
  }
  return treeOf([...contents.keys()], async (entry) => contents.get(entry)?.() ?? Buffer.alloc(0));
}

const MAX_REDIRECTS = 5;

/** Follows redirects itself, so that none leaves HTTPS or carries the login to another host. */
async function download(address: string, messages: HubMessages): Promise<AsyncIterable<Uint8Array>> {
  let url = new URL(address);
  const { origin, protocol, username, password } = url;
  const login = (username || password) && Buffer.from(decodeLeniently(`${username}:${password}`)).toString('base64');
  const signal = AbortSignal.timeout(FETCH_SECONDS * 1000);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    Object.assign(url, { username: '', password: '' });
    const headers = login && url.origin === origin ? { authorization: `Basic ${login}` } : undefined;
    const response = await fetch(url, { headers, signal, redirect: 'manual' });
    if (response.ok && response.body) return response.body;
    await response.body?.cancel();
    const next = response.headers.get('location');
    if (!next) throw new UserError(messages.answered(response.status));
    url = new URL(next, url);
    if (!isSecure(url) || (protocol === 'https:' && url.protocol !== protocol)) break;
  }
  throw new UserError(messages.badRedirect);
}

export async function archiveBytes({ transport, address }: Source, messages: HubMessages): Promise<Buffer> {
  const stream: AsyncIterable<Uint8Array> =
    transport === 'file' ? fs.createReadStream(address) : await download(address, messages);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_ARCHIVE) throw new UserError(messages.tooLarge(MAX_ARCHIVE / MB));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
