import fs from 'node:fs';
import path from 'node:path';
import { isOldFile, type RetentionContext } from '../../core/data/retain.ts';
import { statement } from '../../core/search/tables.ts';
import { listFolder } from '../../core/util/files.ts';

/** False if any segment is a symlink. A shell command can create one, and its target must not be deleted. */
async function isRealFolder(root: string, parts: string[]): Promise<boolean> {
  for (let depth = 1; depth <= parts.length; depth++)
    if (!(await fs.promises.lstat(path.join(root, ...parts.slice(0, depth))).catch(() => undefined))?.isDirectory())
      return false;
  return true;
}

/** Deletes the old files that people sent, unless unfinished work mentions them. */
export async function deleteOldInboxFiles({ client, busy }: RetentionContext, before: number): Promise<void> {
  const mentions = `SELECT 1 FROM messages WHERE conversation IN (${busy}) AND instr(parts, ?)`;
  const inUse = (name: string) => statement(client, mentions).get(name) !== undefined;
  const [workspace, people] = [path.join(client.folder, 'workspace'), path.join(client.folder, 'private')];
  const inboxes: [string, string[]][] = [
    [workspace, ['inbox']],
    [workspace, ['shared', 'inbox']],
    ...listFolder(people).map(({ name }): [string, string[]] => [people, [name, 'inbox']]),
  ];
  for (const [root, parts] of inboxes) {
    if (!(await isRealFolder(root, parts))) continue;
    const folder = path.join(root, ...parts);
    for (const { name } of listFolder(folder)) {
      const file = path.join(folder, name);
      if ((await isOldFile(file, before)) && !inUse(name)) await fs.promises.rm(file, { force: true });
    }
  }
}
