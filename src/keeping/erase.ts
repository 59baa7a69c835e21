// The client's folder is renamed before anything else goes, so after a crash it is whole or it is no client.

import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { stopWork } from '../agent/runs.ts';
import { SECOND, sleep } from '../base/clock.ts';
import { UserError } from '../base/errors.ts';
import { cliWording } from '../base/wording/cli.ts';
import { keepingWording } from '../base/wording/keeping.ts';
import { providerWording } from '../base/wording/providers.ts';
import { shardWording } from '../base/wording/shards.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/directory.ts';
import { logClientErased } from '../forgetting/log.ts';
import { allBackground } from '../store/background.ts';
import { getConversation } from '../store/conversations.ts';
import { emptyLog } from '../store/database.ts';
import { listFolder } from '../store/files.ts';
import { migrationCopies } from '../store/migrations.ts';
import { openRuns } from '../store/runs.ts';
import { shards } from '../store/shard-schema.ts';
import type { Toolbox } from '../tools/tool.ts';
import { eraseAtProvider } from './erase-provider.ts';
import { eraseTraces, type Traces } from './erase-traces.ts';
import { isClientId } from './format.ts';
import { remove } from './scratch.ts';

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
  directory: Directory,
  id: string,
  working: boolean,
  force = false,
  toolbox?: Toolbox,
): Promise<string[]> {
  const { home, install, clock } = directory;
  const { language } = directory.settings.install;
  const say = keepingWording[language];
  if (!erasableClients(home).includes(id))
    throw new UserError(cliWording[language].unknownClient(id, erasableClients(home)));
  if (!directory.placement.owns(id) || directory.placement.isMoving(id))
    throw new UserError(shardWording[language].bringBack(id));
  const [folder, doomed] = [path.join(home, 'clients', id), path.join(home, 'clients', ERASING + id)];
  const client = directory.client(id);
  const { name = id, channels = [], shared_channels = [] } = client?.settings ?? {};
  const traces = { id, name, channels: [...channels, ...shared_channels] };
  const atProvider = await eraseAtProvider(client, providerWording[language], force);
  if (client && working && stopAllWork(client)) await sleep(clock, WIND_DOWN);
  // A server or a browser writes as it ends, and would bring the folder back.
  await toolbox?.release?.({ id, folder });

  logClientErased(home, directory.stableIds.of(id), clock.now());
  directory.abandon(id, doomed);
  if (fs.lstatSync(folder, { throwIfNoEntry: false })) {
    fs.rmSync(doomed, { recursive: true, force: true });
    fs.renameSync(folder, doomed);
  }
  directory.reload();
  directory.due.set(id, Number.POSITIVE_INFINITY);
  install.commit(() => {
    eraseTraces(install.db.$client, traces);
    for (const shard of install.db.select().from(shards).all())
      directory.placement.send(shard.name, { kind: 'erased', ...traces });
  });
  directory.release(id);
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
