// `steward client erase`. The folder is renamed before anything is deleted, so a crash never leaves half a client.

import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { stopWork } from '../../core/agent/runs.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { isClientId } from '../../core/clients/home.ts';
import { eraseInstallRows } from '../../core/data/erase-install-rows.ts';
import { dataParts, type EraseClientPart, type ErasedClient } from '../../core/data/feature-data.ts';
import { cliMessages } from '../../core/messages/cli.ts';
import { shardMessages } from '../../core/messages/shards.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { truncateWal } from '../../core/store/database.ts';
import { migrationCopies } from '../../core/store/migrations.ts';
import { shards } from '../../core/store/shard-schema.ts';
import type { Toolbox } from '../../core/tools/tool.ts';
import { SECOND, sleep } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { retentionMessages } from './messages.ts';

const ERASING = '.erasing-';
/** Longer than a stopped tool is waited for, and enough to close the cards. */
const STOP_GRACE = 4 * SECOND;

const remove = (file: string) => fs.promises.rm(file, { recursive: true, force: true });

/** Includes clients whose erasure was interrupted, and those whose settings cannot be read. */
export const erasableClients = (home: string): string[] => [
  ...new Set(
    listFolder(path.join(home, 'clients'))
      .filter((entry) => !entry.isFile())
      .map(({ name }) => (name.startsWith(ERASING) ? name.slice(ERASING.length) : name))
      .filter(isClientId),
  ),
];

/** False if no work was running. */
function stopAllWork(client: Client, parts: EraseClientPart[]): boolean {
  try {
    return client.commit(() => {
      const busy = new Set(parts.flatMap((part) => part.busy?.(client) ?? []));
      for (const id of busy) stopWork({ client, conversation: getConversation(client, id) });
      return busy.size > 0;
    });
  } catch (error) {
    // A client whose database cannot be opened has no running work, and can still be erased.
    if (error instanceof UserError) return false;
    throw error;
  }
}

function cleanCopy(app: AdminApp, file: string, erased: ErasedClient): void {
  const sqlite = new Sqlite(file, { fileMustExist: true });
  try {
    sqlite.pragma('secure_delete = ON');
    sqlite.transaction(() => eraseInstallRows(app, sqlite, erased))();
    sqlite.exec('VACUUM');
  } finally {
    sqlite.close();
  }
}

/** Link targets outside the folder. They are not deleted, since they may hold more than this client's files. */
function outsideLinkTargets(folder: string): string[] {
  const real = fs.realpathSync(folder);
  return listFolder(folder)
    .filter((entry) => entry.isSymbolicLink() && fs.existsSync(path.join(folder, entry.name)))
    .map(({ name }) => fs.realpathSync(path.join(folder, name)))
    .filter((place) => !place.startsWith(real + path.sep));
}

/** Returns a sentence for each thing that remains. `working` is whether a bot is running here. */
export async function eraseClient(
  app: AdminApp,
  id: string,
  botIsRunning: boolean,
  force = false,
  toolbox?: Toolbox,
): Promise<string[]> {
  const { home, install, clock } = app;
  const { language } = app.settings.install;
  const messages = retentionMessages[language];
  if (!erasableClients(home).includes(id))
    throw new UserError(cliMessages[language].unknownClient(id, erasableClients(home)));
  if (!app.placement.owns(id) || app.placement.isMoving(id)) throw new UserError(shardMessages[language].bringBack(id));
  const [folder, renamed] = [path.join(home, 'clients', id), path.join(home, 'clients', ERASING + id)];
  const parts = dataParts(app.features, 'eraseClient');
  const client = app.client(id);
  const { name = id, channels = [], shared_channels = [] } = client?.settings ?? {};
  const erased = { id, name, channels: [...channels, ...shared_channels] };
  const remains = [...messages.remains];
  for (const part of parts) remains.push(...((await part.external?.(app, client, force)) ?? []));
  if (client && botIsRunning && stopAllWork(client, parts)) await sleep(clock, STOP_GRACE);
  // An MCP server or a browser writes files as it exits, which would recreate the folder.
  await toolbox?.release?.({ id, folder });

  for (const part of parts) part.beforeRemoval?.(app, id);
  app.detachClient(id, renamed);
  install.commit(() => {
    eraseInstallRows(app, install.db.$client, erased);
    for (const shard of install.db.select().from(shards).all())
      app.placement.send(shard.name, { kind: 'erased', ...erased });
  });
  app.release(id);
  await remove(path.join(home, 'stand-ins', id));
  if (fs.existsSync(renamed)) remains.push(...outsideLinkTargets(renamed).map(messages.remainsAt));
  for (const copy of migrationCopies(home)) {
    try {
      cleanCopy(app, copy, erased);
    } catch {
      remains.push(messages.remainsIn(copy));
    }
  }
  // The folder may itself be a link to where the client is kept.
  if (fs.existsSync(renamed)) for (const entry of listFolder(renamed)) await remove(path.join(renamed, entry.name));
  await remove(renamed);
  // A backup may be reading steward.db, which is brief.
  for (let tries = 1; ; tries++) {
    try {
      truncateWal(install);
      return remains;
    } catch (error) {
      if (tries === 30) throw error;
      await sleep(clock, SECOND);
    }
  }
}
