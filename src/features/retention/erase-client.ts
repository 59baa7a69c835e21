// The client's folder is renamed before anything else goes, so after a crash it is whole or it is no client.

import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { stopWork } from '../../core/agent/runs.ts';
import type { Client } from '../../core/clients/client.ts';
import type { ClientRegistry } from '../../core/clients/registry.ts';
import { cliMessages } from '../../core/messages/cli.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { shardMessages } from '../../core/messages/shards.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { emptyLog } from '../../core/store/database.ts';
import { migrationCopies } from '../../core/store/migrations.ts';
import { openRuns } from '../../core/store/runs.ts';
import { shards } from '../../core/store/shard-schema.ts';
import type { Toolbox } from '../../core/tools/tool.ts';
import { SECOND, sleep } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { isClientId } from '../backup/format.ts';
import { backupMessages } from '../backup/messages.ts';
import { remove } from '../backup/scratch.ts';
import { logClientErased } from '../forget/log.ts';
import { eraseAtProvider } from '../memory-providers/erase-client.ts';
import { allBackground } from '../shell/background-rows.ts';
import { eraseTraces, type Traces } from './erase-install-rows.ts';

const ERASING = '.erasing-';
/** Longer than a stopped tool is waited for, and enough to close the cards. */
const WIND_DOWN = 4 * SECOND;

/** With those whose erasure was cut off, and those whose settings cannot be read. */
export const erasableClients = (home: string): string[] => [
  ...new Set(
    listFolder(path.join(home, 'clients'))
      .filter((entry) => !entry.isFile())
      .map(({ name }) => (name.startsWith(ERASING) ? name.slice(ERASING.length) : name))
      .filter(isClientId),
  ),
];

/** False if there was none. */
function stopAllWork(client: Client): boolean {
  try {
    return client.commit(() => {
      const busy = new Set([...openRuns(client), ...allBackground(client)].map(({ conversation }) => conversation));
      for (const id of busy) stopWork({ client, conversation: getConversation(client, id) });
      return busy.size > 0;
    });
  } catch (error) {
    // A client whose database cannot be opened has no work in hand, and can be erased all the same.
    if (error instanceof UserError) return false;
    throw error;
  }
}

function cleanCopy(file: string, traces: Traces): void {
  const sqlite = new Sqlite(file, { fileMustExist: true });
  try {
    sqlite.pragma('secure_delete = ON');
    sqlite.transaction(() => eraseTraces(sqlite, traces))();
    sqlite.exec('VACUUM');
  } finally {
    sqlite.close();
  }
}

/** Such as a workspace on another disk, which may hold more than this client's files. */
function linkedPlaces(folder: string): string[] {
  const real = fs.realpathSync(folder);
  return listFolder(folder)
    .filter((entry) => entry.isSymbolicLink() && fs.existsSync(path.join(folder, entry.name)))
    .map(({ name }) => fs.realpathSync(path.join(folder, name)))
    .filter((place) => !place.startsWith(real + path.sep));
}

/** Returns what remains. `working` is whether a bot is running here. */
export async function eraseClient(
  registry: ClientRegistry,
  id: string,
  working: boolean,
  force = false,
  toolbox?: Toolbox,
): Promise<string[]> {
  const { home, install, clock } = registry;
  const { language } = registry.settings.install;
  const say = backupMessages[language];
  if (!erasableClients(home).includes(id))
    throw new UserError(cliMessages[language].unknownClient(id, erasableClients(home)));
  if (!registry.placement.owns(id) || registry.placement.isMoving(id))
    throw new UserError(shardMessages[language].bringBack(id));
  const [folder, doomed] = [path.join(home, 'clients', id), path.join(home, 'clients', ERASING + id)];
  const client = registry.client(id);
  const { name = id, channels = [], shared_channels = [] } = client?.settings ?? {};
  const traces = { id, name, channels: [...channels, ...shared_channels] };
  const atProvider = await eraseAtProvider(client, providerMessages[language], force);
  if (client && working && stopAllWork(client)) await sleep(clock, WIND_DOWN);
  // A server or a browser writes as it ends, and would bring the folder back.
  await toolbox?.release?.({ id, folder });

  logClientErased(home, registry.stableIds.of(id), clock.now());
  registry.abandon(id, doomed);
  if (fs.lstatSync(folder, { throwIfNoEntry: false })) {
    fs.rmSync(doomed, { recursive: true, force: true });
    fs.renameSync(folder, doomed);
  }
  registry.reload();
  registry.due.set(id, Number.POSITIVE_INFINITY);
  install.commit(() => {
    eraseTraces(install.db.$client, traces);
    for (const shard of install.db.select().from(shards).all())
      registry.placement.send(shard.name, { kind: 'erased', ...traces });
  });
  registry.release(id);
  await remove(path.join(home, 'stand-ins', id));
  const remains = [
    ...say.remains,
    ...atProvider,
    ...(fs.existsSync(doomed) ? linkedPlaces(doomed).map(say.remainsAt) : []),
  ];
  for (const copy of migrationCopies(home)) {
    try {
      cleanCopy(copy, traces);
    } catch {
      remains.push(say.remainsIn(copy));
    }
  }
  // The folder may itself be a link to where the client is kept.
  if (fs.existsSync(doomed)) for (const entry of listFolder(doomed)) await remove(path.join(doomed, entry.name));
  await remove(doomed);
  // A backup may be reading steward.db, which is brief.
  for (let tries = 1; ; tries++) {
    try {
      emptyLog(install);
      return remains;
    } catch (error) {
      if (tries === 30) throw error;
      await sleep(clock, SECOND);
    }
  }
}
