// What a download is, judged by its bytes as well as its label, and its text.

import type { Image } from '../../core/model/transcript.ts';
import type { Clock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { decodeText } from '../../core/util/files.ts';
import { imageForModel } from '../documents/image.ts';
import { kindOf } from '../documents/kind.ts';
import { readDocument } from '../documents/read.ts';
import type { Fetched } from './guard.ts';
import { readableHtml } from './html.ts';

const HTML = /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body)\b/i;
const BOM = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)/;
const CHARSET = /charset\s*=\s*["']?([\w-]+)/i;

function decode(bytes: Buffer, labels: (string | undefined)[]): string {
  for (const label of labels) {
    try {
      const { encoding } = new TextDecoder(label ?? '');
      // Servers give this label to anything, and `decodeText` knows real Windows-1252.
      if (encoding === 'windows-1252') continue;
      const text = new TextDecoder(encoding === 'gbk' ? 'gb18030' : encoding).decode(bytes);
      // A stray byte does not make a label wrong.
      const broken = text.split('\ufffd').length - 1;
      if (broken * 5 <= text.replace(/\p{ASCII}+/gu, '').length) return text;
    } catch {
      // An unknown label is as good as none.
    }
  }
  return decodeText(bytes);
}

export async function contentOf(fetched: Fetched, clock: Clock, signal: AbortSignal): Promise<string | Image> {
  const { bytes, url, headers } = fetched;
  const type = headers['content-type'] ?? '';
  const start = bytes.toString('latin1', 0, 8192);
  const kind = kindOf(bytes);
  if (kind === 'image') return imageForModel(bytes, signal);
  if (kind !== 'other') return readDocument(bytes, new URL(url).pathname, signal);
  if (start.includes('\0') && !BOM.test(start) && !/utf-16/i.test(type)) {
    throw new UserError('It is not a page, text, a document or an image, so it cannot be read.');
  }
  const isHtml = /^\s*(text\/html|application\/xhtml)/i.test(type) || (!/^\s*text\//i.test(type) && HTML.test(start));
  const inside = isHtml
    ? start.match(/<meta\b[^>]*>/gi)?.map((tag) => CHARSET.exec(tag)?.[1])
    : [/^<\?xml[^>]*encoding=["']([\w-]+)/.exec(start)?.[1]];
  const text = decode(bytes, BOM.test(start) ? [] : [CHARSET.exec(type)?.[1], ...(inside ?? [])]);
  // Many servers label JSON and plain text as HTML.
  const hasMarkup = /<[a-z!]/i.test(text) && !/^\s*(\{|\[\s*[{"])/.test(text);
  return isHtml && hasMarkup ? readableHtml({ html: text, url }, clock, signal) : text;
}
