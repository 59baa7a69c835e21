import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../core/util/errors.ts';
import { newLabel } from './format.ts';
import type { BackupMessages } from './messages.ts';
import { type Written, writeArchive } from './write.ts';

/** Takes no lock, so a running bot can go on writing. */
export async function backUp(
  home: string,
  file: string,
  now: number,
  messages: BackupMessages,
  leaveRoom = false,
): Promise<Written> {
  if (!['steward.db', 'steward.yaml', 'clients'].some((name) => fs.existsSync(path.join(home, name))))
    throw new UserError(messages.noHome(home));
  return writeArchive({ kind: 'home', folder: home, label: newLabel(now), leaveRoom }, file, messages);
}
