import { z } from 'zod';
import type { ToolContext } from '../../core/tools/tool.ts';
import { OutsideError, UserError } from '../../core/util/errors.ts';
import { parseJson } from '../../core/util/text.ts';
import { guardedFetch } from '../web/index.ts';
import { callService, type MediaFile, purposeOf } from './provider.ts';

const MAX_BYTES = 25 * 2 ** 20;

const answer = z.object({ data: z.array(z.object({ b64_json: z.string().nullish(), url: z.string().nullish() })) });

function imageExtension(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 12);
  if (start.startsWith('\x89PNG')) return 'png';
  if (start.startsWith('\xff\xd8\xff')) return 'jpg';
  return start.startsWith('RIFF') && start.endsWith('WEBP') ? 'webp' : undefined;
}

async function downloadImage(url: string, { client: { settings, clock }, signal }: ToolContext): Promise<Buffer> {
  if (url.startsWith('data:')) return Buffer.from(url.slice(url.indexOf(',') + 1), 'base64');
  try {
    return (await guardedFetch(url, { settings, clock, signal, maxBytes: MAX_BYTES })).bytes;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new OutsideError(`The image was made and charged for, but could not be downloaded. ${error.message}`);
  }
}

export async function generateImage(
  prompt: string,
  size: string | undefined,
  context: ToolContext,
): Promise<MediaFile> {
  const { client, pay, signal } = context;
  const { model = '', usd_per_image } = client.settings.media.images;
  // Some models refuse response_format, so it is omitted and both base64 and URL answers are accepted.
  const generate = () => callService(client, 'images', { model, prompt, size, n: 1 }, signal);
  const reply = await pay(model, usd_per_image, purposeOf('image', context), generate, signal);
  const { b64_json, url } = answer.safeParse(parseJson(reply)).data?.data[0] ?? {};
  let bytes: Buffer | undefined;
  if (b64_json) bytes = Buffer.from(b64_json.replace(/^data:[^,]*,/, ''), 'base64');
  else if (url) bytes = await downloadImage(url, context);
  const extension = bytes && imageExtension(bytes);
  if (!bytes || !extension) throw new UserError('The images service did not answer with a PNG, JPEG or WebP image.');
  return { bytes, extension };
}
