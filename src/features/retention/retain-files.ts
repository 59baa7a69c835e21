// Files are as old as their last change.
import fs from 'node:fs';
import path from 'node:path';
import { lt } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { migrationCopies } from '../../core/store/migrations.ts';
import { setTimer } from '../../core/store/timers.ts';
import { listFolder } from '../../core/util/files.ts';
import { allCaseFiles, isUntouched, readCases } from '../learning/cases/files.ts';
import { trialRecords } from '../learning/trials/tables.ts';

const statOf = (file: string) => fs.promises.lstat(file).catch(() => undefined);

async function isOld(file: string, before: number): Promise<boolean> {
  const stat = await statOf(file);
  return stat?.isFile() === true && stat.mtimeMs < before;
}

/** A case that a person wrote or edited is theirs. */
export async function dropCases(client: Client, before: number): Promise<void> {
  for (const name of allCaseFiles(client)) {
    const file = path.join(client.folder, name);
    if (!(await isOld(file, before))) continue;
    const [one] = readCases(client, [name]).cases;
    if (one && isUntouched(client, one)) fs.rmSync(file, { force: true });
  }
  client.commit(() => {
    const { changes } = client.db.delete(trialRecords).where(lt(trialRecords.at, before)).run();
    if (changes) setTimer(client, 'cards', '', client.clock.now());
  });
}

/** A command can make any of these folders a link, and what that leads to is not ours to delete. */
async function isReal(root: string, parts: string[]): Promise<boolean> {
  for (let depth = 1; depth <= parts.length; depth++)
    if (!(await statOf(path.join(root, ...parts.slice(0, depth))))?.isDirectory()) return false;
  return true;
}

export async function dropReceived(client: Client, before: number, inUse: (name: string) => boolean): Promise<void> {
  const [workspace, people] = [path.join(client.folder, 'workspace'), path.join(client.folder, 'private')];
  const inboxes: [string, string[]][] = [
    [workspace, ['inbox']],
    [workspace, ['shared', 'inbox']],
    ...listFolder(people).map(({ name }): [string, string[]] => [people, [name, 'inbox']]),
  ];
  for (const [root, parts] of inboxes) {
    if (!(await isReal(root, parts))) continue;
    const folder = path.join(root, ...parts);
    for (const { name } of listFolder(folder)) {
      const file = path.join(folder, name);
      if ((await isOld(file, before)) && !inUse(name)) await fs.promises.rm(file, { force: true });
    }
  }
}

/** A copy from before a migration holds only what is at least as old as the copy. */
export async function dropCopies(client: Client, before: number): Promise<void> {
  for (const file of migrationCopies(client.folder)) if (await isOld(file, before)) await fs.promises.rm(file);
}
