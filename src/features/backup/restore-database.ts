// Restores a single database from a full backup. The CLI unpacks a client's database, and the process that owns the
// home swaps it in.

import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { eq } from 'drizzle-orm';
import type { PersonEvent } from '../../core/chat/events.ts';
import type { InboxItem } from '../../core/chat/inbox.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import { isClientId } from '../../core/clients/home.ts';
import { ID_FILE, readStableId } from '../../core/clients/stable-ids.ts';
import { cliMessages } from '../../core/messages/cli.ts';
import { faultMessages } from '../../core/messages/faults.ts';
import type { Language } from '../../core/messages/language.ts';
import { shardMessages } from '../../core/messages/shards.ts';
import { seen } from '../../core/store/common-schema.ts';
import { markCreated, wasCreated } from '../../core/store/created-mark.ts';
import { damageMark, faultOf, markDamaged } from '../../core/store/faults.ts';
import { held } from '../../core/store/install-schema.ts';
import { tryLock } from '../../core/store/lock.ts';
import { COPIES_FOLDER, damagedCopyName } from '../../core/store/migrations.ts';
import { firstTime } from '../../core/store/state.ts';
import type { Clock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder, syncFolder } from '../../core/util/files.ts';
import { parseJson } from '../../core/util/text.ts';
import { changeDatabase, markClientUnconfirmed, markInstallUnconfirmed } from './mark-unconfirmed.ts';
import { backupMessages } from './messages.ts';
import { readArchive } from './read.ts';
import { isRegularFile, withScratch } from './scratch.ts';

const DATABASE = 'client.db';

/** Undefined if the database is missing, empty or damaged. */
function tryToRead<T>(file: string, read: (sqlite: Sqlite.Database) => T): T | undefined {
  let sqlite: Sqlite.Database | undefined;
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.size) return undefined;
    sqlite = new Sqlite(file, { fileMustExist: true });
    return read(sqlite);
  } catch (error) {
    if (faultOf(error) === 'damaged' || (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_ERROR'))
      return undefined;
    throw error;
  } finally {
    sqlite?.close();
  }
}

const isIntact = (file: string): boolean =>
  tryToRead(
    file,
    (sqlite) =>
      sqlite.pragma('user_version', { simple: true }) && sqlite.pragma('integrity_check(1)', { simple: true }),
  ) === 'ok';

/** Finds the client's folder in a backup by its stable id, since folders may have been renamed. */
function nameInBackup(own: string, file: string, language: Language): Promise<string | undefined> {
  const stableId = readStableId(own) ?? path.basename(own);
  return withScratch(own, async (into) => {
    await readArchive({ file, kind: 'home', messages: backupMessages[language], into, only: `clients/*/${ID_FILE}` });
    const folder = path.join(into, 'clients');
    const names = listFolder(folder)
      .filter((entry) => entry.isDirectory() && isClientId(entry.name))
      .map(({ name }) => name)
      .filter((name) => (readStableId(path.join(folder, name)) ?? name) === stableId);
    // A fresh copy of a folder has the original's id until the bot has seen it.
    return names.find((name) => name === path.basename(own)) ?? names[0];
  });
}

/** `use` is given a folder that holds the checked database, and when the backup was begun. */
export async function withDatabaseFrom(
  { home, clock, language }: { home: string; clock: Clock; language: Language },
  { file, id, force }: { file: string; id: string; force: boolean },
  use: (folder: string, at: number) => Promise<void>,
): Promise<void> {
  const messages = faultMessages[language];
  const own = path.join(home, 'clients', id);
  if (!isClientId(id) || !fs.existsSync(own)) throw new UserError(messages.noClient(id, home));
  const current = path.join(own, DATABASE);
  if (!force && !fs.existsSync(damageMark(current)) && isIntact(current)) throw new UserError(messages.notDamaged(id));
  const name = await nameInBackup(own, file, language);
  if (!name) throw new UserError(messages.notInBackup(file, id));
  // The scratch folder is inside the client's, which may be a link to another disk.
  return withScratch(own, async (into) => {
    const only = `clients/${name}/${DATABASE}`;
    const { label } = await readArchive({ file, kind: 'home', messages: backupMessages[language], into, only });
    const unpacked = path.join(into, only);
    if (!isRegularFile(unpacked)) throw new UserError(messages.notInBackup(file, id));
    if (!isIntact(unpacked)) throw new UserError(messages.damagedInBackup(file, id));
    markClientUnconfirmed(path.dirname(unpacked), label.at, clock);
    await use(path.dirname(unpacked), label.at);
  });
}

/** Salvages the messages that no run has read yet from a damaged database. */
function salvageUnread(file: string): PersonEvent[] {
  const rows = tryToRead(file, (sqlite) => sqlite.prepare('SELECT item FROM inbox ORDER BY id').pluck().all());
  return (rows ?? []).flatMap((text) => {
    const item = parseJson(String(text)) as InboxItem | undefined;
    return item?.kind === 'message' ? [item.event] : [];
  });
}

/** Queues unread messages again and marks the rest as seen, since Slack's backfill will deliver them again. */
function requeueUnread({ install, clock }: AdminApp, id: string, file: string, salvaged: PersonEvent[]): void {
  const waiting = install.commit(() => {
    const later = install.db.delete(held).where(eq(held.client, id)).returning().all();
    const first = salvaged.map((event) => ({ key: event.key, person: event.sender.id, event, at: clock.now() }));
    const rows = [...first, ...later.sort((a, b) => a.id - b.id)];
    for (const { key, person, event, at } of rows)
      install.db.insert(held).values({ key, person, client: id, event, at }).onConflictDoNothing().run();
    return new Set(rows.map(({ key }) => key));
  });
  const routed = install.db.select({ key: seen.key }).from(seen).where(eq(seen.client, id)).all();
  changeDatabase(id, file, clock, (store) => {
    for (const { key } of routed) if (!waiting.has(key)) firstTime(store, key);
  });
}

/** Returns where the old database is now, if there was one. */
function replaceDatabase(file: string, restored: string, clock: Clock): string | undefined {
  const oldCopy = path.join(path.dirname(file), COPIES_FOLDER, damagedCopyName(clock.now()));
  const existed = fs.existsSync(file);
  fs.mkdirSync(path.dirname(oldCopy), { recursive: true, mode: 0o700 });
  for (const end of ['-shm', '-wal', '']) if (fs.existsSync(file + end)) fs.renameSync(file + end, oldCopy + end);
  fs.renameSync(restored, file);
  markCreated(file);
  syncFolder(path.dirname(file));
  return existed ? oldCopy : undefined;
}

/** Returns where the old database is now, if there was one. If interrupted, the client stays stopped until a retry. */
export function restoreClient(app: AdminApp, { id, folder }: { id: string; folder: string }): string | undefined {
  const { placement, settings, clock } = app;
  const { language } = settings.install;
  if (!settings.clients.has(id))
    throw new UserError(cliMessages[language].unknownClient(id, [...settings.clients.keys()]));
  const client = app.client(id);
  if (!client || placement.isMoving(id)) throw new UserError(shardMessages[language].bringBack(id));
  const [file, restored] = [path.join(client.folder, DATABASE), path.join(folder, DATABASE)];

  markDamaged(file);
  return app.replaceDatabase(id, () => {
    requeueUnread(app, id, restored, salvageUnread(file));
    const oldCopy = replaceDatabase(file, restored, clock);
    fs.rmSync(damageMark(file), { force: true });
    syncFolder(client.folder);
    return oldCopy;
  });
}

/** Whether the home has had a steward.db, and it cannot be used now. */
export function isInstallDamaged(home: string): boolean {
  const file = path.join(home, 'steward.db');
  return wasCreated(file) && !isIntact(file);
}

/** Replaces only steward.db, so clients keep what they did since the backup. */
export async function restoreInstall(
  { home, clock, language }: { home: string; clock: Clock; language: Language },
  file: string,
): Promise<{ at: number; oldCopy?: string }> {
  const lock = tryLock(home);
  if (!lock) throw new UserError(backupMessages[language].inUse(home));
  const only = 'steward.db';
  const restore = async (into: string) => {
    const { label } = await readArchive({ file, kind: 'home', messages: backupMessages[language], into, only });
    const unpacked = path.join(into, only);
    if (!isRegularFile(unpacked) || !isIntact(unpacked))
      throw new UserError(faultMessages[language].noInstallInBackup(file));
    const names = listFolder(path.join(home, 'clients')).map(({ name }) => name);
    const clients = names.filter((id) => isClientId(id) && fs.existsSync(path.join(home, 'clients', id, DATABASE)));
    markInstallUnconfirmed(into, clients, label.at, clock);
    return { at: label.at, oldCopy: replaceDatabase(path.join(home, only), unpacked, clock) };
  };
  return withScratch(home, restore).finally(() => lock.release());
}
