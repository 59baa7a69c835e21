// Downloads an untrusted URL, from a person, a page or the model. Every redirect is checked like the first URL.

import http from 'node:http';
import https from 'node:https';
import { addAbortSignal, pipeline, type Readable } from 'node:stream';
import zlib from 'node:zlib';
import { type Clock, SECOND, systemClock } from '../../core/util/clock.ts';
import { codeOf, messageOf, OutsideError, UserError } from '../../core/util/errors.ts';
import { TimeoutError, withTimeout } from '../../core/util/timeout.ts';
import { checkedRoute, type Guard, httpsFallback, requestOptions, webUrl } from './addresses.ts';

export interface FetchOptions extends Guard {
  signal?: AbortSignal;
  /** Counted after decompression. */
  maxBytes: number;
  clock?: Clock;
}

export interface Fetched {
  /** The final URL, after redirects. */
  url: string;
  headers: http.IncomingHttpHeaders;
  bytes: Buffer;
}

const TIME_LIMIT = 60 * SECOND;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Steward)',
  accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
  'accept-encoding': 'gzip, br',
};

async function get(url: URL, guard: Guard, signal: AbortSignal): Promise<http.IncomingMessage> {
  const route = await checkedRoute(url, guard);
  signal.throwIfAborted();
  const options = { ...requestOptions(url, route), signal, headers: HEADERS, maxHeaderSize: 128 * 1024 };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject);
  });
}

function decompressed(response: http.IncomingMessage): Readable {
  const coding = response.headers['content-encoding']?.trim().toLowerCase() ?? '';
  if (coding === 'br') return pipeline(response, zlib.createBrotliDecompress(), () => {});
  return /^((x-)?gzip|deflate)$/.test(coding) ? pipeline(response, zlib.createUnzip(), () => {}) : response;
}

async function readBody(response: http.IncomingMessage, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  const tooLarge = () => new UserError(`It is larger than the limit of ${+(maxBytes / 2 ** 20).toPrecision(3)} MB.`);
  if (Number(response.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, decompressed(response)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function followRedirects(start: URL, options: FetchOptions, signal: AbortSignal): Promise<Fetched> {
  let url = start;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const response = await get(url, options, signal)
      .catch((error: unknown) => {
        const secure = httpsFallback(url, error);
        if (!secure) throw error;
        url = secure;
        return get(url, options, signal);
      })
      .catch((error: unknown) => {
        // After a redirect the error names a host that a server chose, so it counts as outside text.
        throw hop > 0 && error instanceof UserError ? new OutsideError(error.message) : error;
      });
    const { statusCode = 0, headers } = response;
    try {
      if (REDIRECTS.includes(statusCode) && headers.location) {
        // Node reads headers as Latin-1, and servers send UTF-8.
        url = webUrl(Buffer.from(headers.location, 'latin1').toString(), url);
      } else if (statusCode < 200 || statusCode >= 300) {
        // This error is not marked as outside text, so it must not quote the server.
        throw new UserError(`${start.host} answered ${statusCode} ${http.STATUS_CODES[statusCode] ?? ''}`.trim());
      } else return { url: url.href, headers, bytes: await readBody(response, options.maxBytes, signal) };
    } finally {
      response.destroy();
    }
  }
  throw new UserError(`It redirects more than ${MAX_REDIRECTS} times.`);
}

/** A GET of a public address. Any failure, a status other than 2xx included, is a `UserError`. */
export async function guardedFetch(written: string | URL, options: FetchOptions): Promise<Fetched> {
  const url = webUrl(String(written).trim());
  const { signal, clock = systemClock } = options;
  try {
    return await withTimeout(clock, TIME_LIMIT, (limit) => followRedirects(url, options, limit), signal);
  } catch (error) {
    if (signal?.aborted) throw new UserError('It was stopped.');
    if (error instanceof TimeoutError) throw new UserError(`It took over ${TIME_LIMIT / SECOND} seconds.`);
    if (error instanceof UserError) throw error;
    throw new UserError(`${url.host} could not be read (${codeOf(error) ?? messageOf(error)}).`);
  }
}
