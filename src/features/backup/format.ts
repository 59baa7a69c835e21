// An archive is a gzipped tar: its label, then everything under data/, then a manifest with one line for each entry.

import fs from 'node:fs';
import zlib from 'node:zlib';
import { z } from 'zod';
import { isClientId } from '../../core/clients/home.ts';
import { knownVersion } from '../../core/store/migrations.ts';
import { packageVersion } from '../../core/util/files.ts';
import { type Entry, shownName } from './tar.ts';

export const FORMAT = 1;
export const LABELS = { home: 'steward-backup.json', client: 'steward-client.json' };
export const DATA = 'data';
export const MANIFEST = 'manifest.jsonl';

export type Kind = keyof typeof LABELS;

export const labelSchema = z.object({
  format: z.int(),
  steward: z.string(),
  /** How many migrations the version that wrote it had. */
  schemas: z.object({ install: z.int(), client: z.int() }),
  /** When the copying began. */
  at: z.int(),
  client: z.string().refine(isClientId).optional(),
});
export type Label = z.infer<typeof labelSchema>;

export const newLabel = (at: number, client?: string): Label => ({
  format: FORMAT,
  steward: packageVersion(),
  schemas: { install: knownVersion('install'), client: knownVersion('client') },
  at,
  client,
});

export function manifestLine({ name, type, mode, mtime, size, target }: Entry, sha256: string | undefined): string {
  const line = { path: shownName(name), type, mode, mtime, size, target: target && shownName(target), sha256 };
  return `${JSON.stringify(line)}\n`;
}

const START_BYTES = 2048;

/** Undefined if the file is not one of Steward's archives. */
export async function kindOf(handle: fs.promises.FileHandle): Promise<Kind | undefined> {
  const { buffer: start } = await handle.read(Buffer.alloc(START_BYTES), 0, START_BYTES, 0);
  if (start[0] !== 0x1f || start[1] !== 0x8b) return undefined;
  try {
    const name = zlib.gunzipSync(start, { finishFlush: zlib.constants.Z_SYNC_FLUSH }).toString('latin1', 0, 100);
    return (['home', 'client'] as const).find((kind) => name.startsWith(`${LABELS[kind]}\0`));
  } catch {
    return undefined;
  }
}

export async function kindOfFile(file: string): Promise<Kind | undefined> {
  const handle = await fs.promises.open(file);
  return kindOf(handle).finally(() => handle.close());
}
