// All changes to workspace files go through this file. A change that is visible to a wider audience than the
// conversation's needs approval, and the content that a change replaces is kept as an earlier version.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Audience, isWider } from '../../core/chat/audience.ts';
import type { Clock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { syncFolder, writeAtomically } from '../../core/util/files.ts';
import { requireFile } from './text-file.ts';
import { isTooLargeToKeep, keepVersion, MAX_VERSION_MB } from './versions.ts';
import { atPath, type FileAccess, grantedPath, type Location } from './workspace.ts';

export interface Writer extends FileAccess {
  client: { folder: string; clock: Clock };
  /** A person approved this change on a card. */
  approved?: boolean;
}

/** Checks that the change is allowed and keeps the current version. Returns a note about that for the model. */
export function prepareChange({ client, scope, approved }: Writer, at: Location): string {
  if (isWider(at.audience, scope.audience) && !approved) {
    throw new UserError(`More people can read ${at.name} than this conversation. Use write_file or share_file.`);
  }
  const existing = fs.statSync(at.real, { throwIfNoEntry: false });
  if (!existing) return '';
  requireFile(existing);
  return keepVersion(client, at, at.real, client.clock.now())
    ? ' The earlier version is kept: a person can bring it back with the !files command.'
    : ` No earlier version is kept, because it was over ${MAX_VERSION_MB} MB. Tell the person.`;
}

export function saveFile(writer: Writer, at: Location, data: string | Uint8Array): string {
  const kept = prepareChange(writer, at);
  writeAtomically(at.real, data);
  return kept;
}

export function removeFile(writer: Writer, at: Location): string {
  const kept = prepareChange(writer, at);
  fs.unlinkSync(at.entry);
  syncFolder(path.dirname(at.entry));
  return kept;
}

/** A hash of the file, or its location if it does not exist. An approval is void once this changes. */
async function digestOf({ audience, relative, real }: Location): Promise<string> {
  const hash = createHash('sha256');
  const existing = fs.statSync(real, { throwIfNoEntry: false });
  if (!existing) return `${audience}/${relative}`;
  requireFile(existing);
  for await (const chunk of fs.createReadStream(real)) hash.update(chunk);
  return hash.digest('hex');
}

type Input = { path: string };

/** The approval rules of a tool that changes the file at its `path` argument. */
export const changesPath = {
  widens: ({ path: given }: Input, access: FileAccess): Promise<Audience | false> =>
    atPath(given, access, ({ audience }) => isWider(audience, access.scope.audience) && audience),
  asks: ({ path: given }: Input, access: FileAccess) =>
    atPath(given, access, ({ real }) => (isTooLargeToKeep(real) ? ('policy' as const) : undefined)),
  staysHere: ({ path: given }: Input, access: FileAccess): Promise<boolean> =>
    atPath(given, access, ({ audience }) => audience === access.scope.audience),
  grantTarget: grantedPath,
  target: ({ path: given }: Input, access: FileAccess): Promise<string> => atPath(given, access, digestOf),
};
