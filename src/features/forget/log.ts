// A record of each erasure, kept beside the backups and outside them, so that a restore can repeat it.
// It holds ids and salted hashes, and none of the words.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { WordHash } from '../../core/data/word-hash.ts';
import { CREATED_AT } from '../../core/store/database.ts';
import { COPIES_FOLDER } from '../../core/store/migrations.ts';
import { getState, setState } from '../../core/store/state.ts';
import { UserError } from '../../core/util/errors.ts';
import { listFolder, readText, writeAtomically } from '../../core/util/files.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import { parseJson } from '../../core/util/text.ts';

const FOLDER = 'erasures';
const CLIENT_ERASED = 'erased-at';
/** Lists the applied erasures. It is in the client's folder, so that it is restored together with the files. */
const APPLIED_TO_FILES = 'erasures.txt';

const isText = (value: unknown) => typeof value === 'string';
const audiences = z.array(z.custom<Audience>(isText));

const ErasureRecord = z.object({
  at: z.number(),
  /** When the client's database at that time was created. */
  databaseCreatedAt: z.number().default(0),
  words: z.array(WordHash),
  person: z.custom<Address>(isText),
  audiences,
  holders: audiences,
  /** By channel. The platform still has these messages, and may deliver them to a restored home again. */
  messageIds: z.record(z.string(), z.array(z.string())),
});
export type ErasureRecord = z.infer<typeof ErasureRecord>;

const logFolder = (home: string): string => path.join(home, COPIES_FOLDER, FOLDER);

/** The name is hashed, since the log outlives an erased client. `client` is the stable id. */
const folderOf = (home: string, client: string): string => path.join(logFolder(home), sha256(client).slice(0, 16));

const fileOf = (client: Client, id: string): string => path.join(folderOf(client.home, client.stableId), `${id}.json`);

export const hasLog = (home: string): boolean => fs.existsSync(logFolder(home));

export const loggedErasures = (client: Client): string[] =>
  listFolder(folderOf(client.home, client.stableId)).flatMap(({ name }) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);

export function readErasure(client: Client, id: string): ErasureRecord {
  const file = fileOf(client, id);
  const record = ErasureRecord.safeParse(parseJson(fs.readFileSync(file))).data;
  if (!record) throw new UserError(`${file} is damaged, so that erasure cannot be repeated. Delete the file.`);
  return record;
}

export const databaseCreatedAt = (client: Client): number => Number(getState(client, CREATED_AT) ?? 0);

/** Never overwrites a record, since an erasure that resumes after a crash finds less than it first did. */
export function logErasure(client: Client, id: string, record: Omit<ErasureRecord, 'databaseCreatedAt'>): void {
  const text = JSON.stringify({ ...record, databaseCreatedAt: databaseCreatedAt(client) });
  if (!fs.existsSync(fileOf(client, id))) writeAtomically(fileOf(client, id), text, 0o600);
}

const appliedKey = (id: string): string => `erased:${id}`;
const appliedToFiles = (client: Client): string => readText(path.join(client.folder, APPLIED_TO_FILES)) ?? '';

/** The database and the files are checked separately, since a restore can bring back one without the other. */
export const unappliedParts = (client: Client, id: string) => ({
  database: !getState(client, appliedKey(id)),
  files: !appliedToFiles(client).split('\n').includes(id),
});

export function markApplied(client: Client, id: string): void {
  if (unappliedParts(client, id).files)
    writeAtomically(path.join(client.folder, APPLIED_TO_FILES), `${appliedToFiles(client)}${id}\n`);
  setState(client, appliedKey(id), 'yes');
}

/** Also deletes the client's erasure records, which name its people and channels. */
export function logClientErased(home: string, client: string, at: number): void {
  const folder = folderOf(home, client);
  writeAtomically(path.join(folder, CLIENT_ERASED), String(at), 0o600);
  for (const { name } of listFolder(folder)) if (name !== CLIENT_ERASED) fs.rmSync(path.join(folder, name));
}

export const clientErasedAt = (home: string, client: string): number =>
  Number(readText(path.join(folderOf(home, client), CLIENT_ERASED)) ?? Number.NEGATIVE_INFINITY);

/** Copies the log from beside the archive, for a restore from the `backups` folder of another home. */
export function copyLogBeside(archive: string, home: string): void {
  const beside = path.join(path.dirname(path.resolve(archive)), FOLDER);
  if (!fs.existsSync(beside) || (hasLog(home) && fs.realpathSync(beside) === fs.realpathSync(logFolder(home)))) return;
  fs.cpSync(beside, logFolder(home), { recursive: true, force: false });
}
