import fs from 'node:fs';
import { unescape as decodeLeniently } from 'node:querystring';
import { UserError } from '../../../core/util/errors.ts';
import type { HubWords } from './messages.ts';
import { isSecure, type Source } from './source.ts';
import { FETCH_SECONDS, MAX_ARCHIVE, MEGABYTE } from './tree.ts';

const MAX_REDIRECTS = 5;

/** Follows redirects itself, so that none leaves HTTPS or carries the login to another host. */
async function download(address: string, words: HubWords): Promise<AsyncIterable<Uint8Array>> {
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
    if (!next) throw new UserError(words.answered(response.status));
    url = new URL(next, url);
    if (!isSecure(url) || (protocol === 'https:' && url.protocol !== protocol)) break;
  }
  throw new UserError(words.badRedirect);
}

export async function archiveBytes({ transport, address }: Source, words: HubWords): Promise<Buffer> {
  const stream: AsyncIterable<Uint8Array> =
    transport === 'file' ? fs.createReadStream(address) : await download(address, words);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_ARCHIVE) throw new UserError(words.tooLarge(MAX_ARCHIVE / MEGABYTE));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
