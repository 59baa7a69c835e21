// Reads and writes tar entries with arbitrary names. The `tar` package's streams lose a name that has a line break or
// is not UTF-8.
import { Header } from 'tar/header';

/** Names and link targets are raw bytes, held as latin1 strings. */
export interface Entry {
  name: string;
  type: 'File' | 'Directory' | 'SymbolicLink';
  mode: number;
  /** In seconds. */
  mtime: number;
  size: number;
  target?: string;
}

export const bytesOf = (name: string): Buffer => Buffer.from(name, 'latin1');
export const rawName = (text: string): string => Buffer.from(text).toString('latin1');
export const shownName = (name: string): string => bytesOf(name).toString();

export const BLOCK = 512;
/** How many bytes of a file are read at a time. */
export const CHUNK = 262_144;
const MAX_EXTENSION = 65_536;
const PLAIN = /^[ -~]{0,99}$/;

export const padding = (size: number): Buffer => Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);

function block(fields: ConstructorParameters<typeof Header>[0]): Buffer {
  const bytes = Buffer.alloc(BLOCK);
  new Header(fields).encode(bytes);
  return bytes;
}

/** A PAX record starts with its own length, including the digits of that length. */
function record(key: string, value: string): string {
  const rest = ` ${key}=${value}\n`;
  return `${rest.length + String(rest.length + String(rest.length).length).length}${rest}`;
}

export function headerOf({ name, type, mode, mtime, size, target = '' }: Entry): Buffer {
  const fields = { type, mode, size, mtime: new Date(mtime * 1000), uid: 0, gid: 0 };
  if (PLAIN.test(name) && PLAIN.test(target)) return block({ ...fields, path: name, linkpath: target });
  const body = bytesOf(record('path', name) + (target && record('linkpath', target)));
  return Buffer.concat([
    block({ ...fields, type: 'ExtendedHeader', path: 'PaxHeader', size: body.length }),
    body,
    padding(body.length),
    block({ ...fields, path: 'long-name', linkpath: target && 'long-name' }),
  ]);
}

/** The archive's bytes are invalid. */
export class InvalidTar extends Error {}

export class TarReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.#chunks = source[Symbol.asyncIterator]();
  }

  /** Undefined at the end. An entry's content must be read before the next is asked for. */
  async next(): Promise<Entry | undefined> {
    let header = await this.#header();
    const long = new Map<string, string>();
    if (header?.type === 'ExtendedHeader') {
      let records = (await this.whole(header.size ?? 0)).toString('latin1');
      while (records) {
        const [start, length, key] = /^([1-9]\d*) (\w+)=/.exec(records) ?? [];
        if (!start || !key) throw new InvalidTar('a name cannot be read');
        long.set(key, records.slice(start.length, Number(length) - 1));
        records = records.slice(Number(length));
      }
      header = await this.#header();
    }
    if (!header) return undefined;
    const { type, mode = 0, size = 0, mtime } = header;
    if (type !== 'File' && type !== 'Directory' && type !== 'SymbolicLink')
      throw new InvalidTar(`an entry is a ${type}`);
    const target = type === 'SymbolicLink' ? (long.get('linkpath') ?? header.linkpath) : undefined;
    return { name: long.get('path') ?? header.path ?? '', type, mode, mtime: Number(mtime ?? 0) / 1000, size, target };
  }

  async *content(size: number): AsyncGenerator<Buffer> {
    yield* this.#take(size);
    for await (const chunk of this.#take(padding(size).length))
      if (chunk.some(Boolean)) throw new InvalidTar('there are stray bytes');
  }

  async whole(size: number): Promise<Buffer> {
    if (size > MAX_EXTENSION) throw new InvalidTar('a header is too long');
    const chunks: Buffer[] = [];
    for await (const chunk of this.content(size)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  /** Reading to the very end is what makes gzip compare its checksum. */
  async finish(): Promise<void> {
    do if (this.#rest.some(Boolean)) throw new InvalidTar('there is more after its end');
    while (await this.#refill());
  }

  async #header(): Promise<Header | undefined> {
    const block = await this.whole(BLOCK);
    let header: Header;
    try {
      header = new Header(block);
    } catch {
      throw new InvalidTar('a header cannot be read');
    }
    if (header.nullBlock) return undefined;
    if (!header.cksumValid) throw new InvalidTar('a header has the wrong checksum');
    return header;
  }

  async #refill(): Promise<boolean> {
    const { done, value } = await this.#chunks.next();
    if (!done) this.#rest = value;
    return !done;
  }

  async *#take(size: number): AsyncGenerator<Buffer> {
    for (let left = size; left > 0; ) {
      if (!this.#rest.length && !(await this.#refill())) throw new InvalidTar('it ends early');
      const chunk = this.#rest.subarray(0, left);
      this.#rest = this.#rest.subarray(chunk.length);
      left -= chunk.length;
      yield chunk;
    }
  }
}
