// A command sees the folders that the conversation's file tools see, and its skills.
import fs from 'node:fs';
import path from 'node:path';
import { privateFolder, type Scope } from '../../base/audience.ts';
import { UserError } from '../../base/errors.ts';
import type { Client } from '../../clients/client.ts';
import { sandboxPath } from '../../skills/chain.ts';
import { skillsFor } from '../../skills/library.ts';
import { listFolder } from '../../store/files.ts';
import { attempt, locate } from '../workspace.ts';
import { type Mount, WORKSPACE } from './job.ts';

/** How many commands use each mount point. Removing one in use would detach what is mounted on it. */
const users = new Map<string, number>();

/** Call `release` once the command has ended. */
export function holdMounts(client: Client, scope: Scope): { mounts: Mount[]; release(): void } {
  const root = locate('.', { client, scope }).real;
  const own = privateFolder(scope.audience) && locate('private', { client, scope }).real;
  const skills = skillsFor(client, scope).map((skill) => ({
    source: fs.realpathSync(skill.folder),
    target: sandboxPath(skill),
    writable: false,
  }));

  // Outside a DM it is covered too, so that no command can remove it or put files there that only look private.
  const point = path.join(root, 'private');
  if (fs.lstatSync(point, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UserError('The workspace holds a file or link named "private". Commands need that name: rename it.');
  }
  fs.mkdirSync(point, { recursive: true });
  const writable = Boolean(own) || listFolder(point).length > 0;
  users.set(point, (users.get(point) ?? 0) + 1);
  return {
    mounts: [
      { source: root, target: WORKSPACE, writable: true },
      { source: own || point, target: `${WORKSPACE}/private`, writable },
      ...skills,
    ],
    release() {
      const left = (users.get(point) ?? 1) - 1;
      if (left) return void users.set(point, left);
      users.delete(point);
      // This fails, as it should, on a folder that holds someone's files.
      attempt(() => fs.rmdirSync(point));
    },
  };
}
