import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../core/util/errors.ts';
import { newLabel } from './format.ts';
import type { KeepingWording } from './messages.ts';
import { type Written, writeArchive } from './write.ts';

/** Takes no lock, so a running bot can go on writing. */
export async function backUp(
  home: string,
  file: string,
  now: number,
  say: KeepingWording,
  leaveRoom = false,
): Promise<Written> {
  if (!['steward.db', 'steward.yaml', 'clients'].some((name) => fs.existsSync(path.join(home, name))))
    throw new UserError(say.noHome(home));
  return writeArchive({ kind: 'home', folder: home, label: newLabel(now), leaveRoom }, file, say);
}
