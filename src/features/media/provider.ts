// Media providers from the settings: OpenAI-compatible services and local model files.

import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Purpose } from '../../core/budget/meter.ts';
import type { Client } from '../../core/clients/client.ts';
import { variableFor, whyWithheld } from '../../core/config/variables.ts';
import type { ToolContext } from '../../core/tools/tool.ts';
import { isTooLarge, limitResponseSize } from '../../core/util/byte-limit.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { codeOf, OutsideError, proxyErrorIn, UserError } from '../../core/util/errors.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { deadline } from '../../core/util/timeout.ts';
import { stoppedError } from './program.ts';

export type Setup = Pick<Client, 'home' | 'folder' | 'settings' | 'variable'>;

export interface MediaFile {
  bytes: Buffer;
  extension: string;
}

export const purposeOf = (purpose: string, { conversation, runId }: ToolContext): Purpose => ({
  purpose,
  conversation: conversation.id,
  run: runId,
});

const PATHS = { transcription: 'audio/transcriptions', speech: 'audio/speech', images: 'images/generations' };
type Service = keyof typeof PATHS;
type LocalModel = 'whisper_model' | 'piper_model';

const MAX_MB = 40;
const MINUTES = 5;

export const modelFile = ({ home, settings }: Setup, key: LocalModel): string =>
  path.resolve(
    home,
    (settings.media[key] ?? '').replace(/^~(?=[/\\])/, () => homedir()),
  );

export const modelNeeds = (client: Setup, key: LocalModel): string | undefined =>
  fs.existsSync(modelFile(client, key)) ? undefined : `The file that media.${key} names does not exist.`;

export function serviceNeeds(client: Setup, service: Service): string | undefined {
  const { url, model, key_variable } = client.settings.media[service];
  if (!url || !model) return `Set media.${service}.url and media.${service}.model in steward.yaml.`;
  if (!key_variable || variableFor(client, `media.${service}`, key_variable)) return undefined;
  return whyWithheld(client, `media.${service}`, key_variable) ?? `Set ${key_variable} in .env.`;
}

/** The service answered with an HTTP error. */
export class ServiceError extends OutsideError {}

/** Makes one request and never retries, because each request may be charged. */
export async function callService(
  client: Client,
  service: Service,
  body: FormData | Record<string, unknown>,
  signal: AbortSignal,
): Promise<Buffer> {
  const { url = '', key_variable } = client.settings.media[service];
  const address = new URL(url);
  const base = address.pathname.replace(/\/+$/, '');
  address.pathname = base.endsWith(PATHS[service]) ? base : `${base}/${PATHS[service]}`;
  const key = key_variable && variableFor(client, `media.${service}`, key_variable);
  const isForm = body instanceof FormData;
  const limit = deadline(client.clock, MINUTES * MINUTE, signal);
  try {
    const response = await fetch(address, {
      method: 'POST',
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(!isForm && { 'content-type': 'application/json' }),
      },
      body: isForm ? body : JSON.stringify(body),
      // Redirects are not followed, so a client's data goes only to the configured URL.
      redirect: 'manual',
      signal: limit.signal,
    });
    const bytes = Buffer.from(await limitResponseSize(response, MAX_MB).arrayBuffer());
    if (response.ok) return bytes;
    // The body of a 401 may quote part of the key, so it is not shown.
    const reason =
      response.status === 401 ? `Check media.${service}.key_variable and its key.` : oneLine(bytes.toString());
    throw new ServiceError(`The ${service} service refused (HTTP ${response.status}). ${clip(reason, 300)}`);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (isTooLarge(error)) throw new UserError(`The answer is larger than ${MAX_MB} MB.`);
    if (signal.aborted) throw stoppedError();
    if (limit.signal.aborted) throw new UserError(`The ${service} service did not answer in ${MINUTES} minutes.`);
    const code = proxyErrorIn(error)?.message || (error instanceof Error && codeOf(error.cause)) || 'no answer';
    throw new UserError(`The ${service} service could not be reached (${code}). Check media.${service}.url.`);
  } finally {
    limit.cancel();
  }
}
