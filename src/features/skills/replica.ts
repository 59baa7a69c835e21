// Replicates the shared library to workers: each copies the gateway's ledger, and writes its folders from that.
import fs from 'node:fs';
import path from 'node:path';
import { eq, max, sql } from 'drizzle-orm';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { Library } from '../../core/clients/client.ts';
import type { ForGateway } from '../../core/store/shard-schema.ts';
import { listFolder } from '../../core/util/files.ts';
import { sha256 } from '../../core/util/ids.ts';
import { hashOf, readBundle, writeTempFolder } from './bundle.ts';
import { allRecords, countUse, liveFolder, versionOf } from './ledger.ts';
import { liveNames } from './reconcile.ts';
import { type NewCandidate, openCandidates, stage, stagedFolder } from './staging.ts';
import { skillBlobs, skillCandidates, skillEvents, skillRecords, skillVersions } from './tables.ts';

declare module '../../core/store/shard-schema.ts' {
  interface GatewayMessages {
    stage: {
      staged: Omit<NewCandidate, 'bundle' | 'reader'>;
      files: { path: string; base64: string; executable?: boolean }[];
      places: ChatTarget[];
    };
    used: { skill: string };
  }
}

/** On the gateway: makes a change that a worker could not make to its copy. */
export function applyLibraryChange(library: Library, message: Extract<ForGateway, { kind: 'stage' | 'used' }>): void {
  if (message.kind === 'used') countUse(library, message.skill);
  else {
    const bundle = message.files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') }));
    stage(library, { ...message.staged, bundle }, message.places);
  }
}

const TABLES = { records: skillRecords, events: skillEvents, candidates: skillCandidates, versions: skillVersions };

export type LedgerCopy = { [Name in keyof typeof TABLES]: (typeof TABLES)[Name]['$inferSelect'][] };

/** Changes whenever workers need a new copy. Use counts are left out, since they change with every run. */
export function ledgerStamp(library: Library): string {
  const { db } = library.store;
  const last = db
    .select({ id: max(skillEvents.id), at: sql`max(${skillEvents.at})` })
    .from(skillEvents)
    .get();
  return sha256(JSON.stringify([last, openCandidates(library)]));
}

export const ledgerCopy = ({ store: { db } }: Library): LedgerCopy => ({
  records: db.select().from(skillRecords).all(),
  events: db.select().from(skillEvents).all(),
  candidates: db.select().from(skillCandidates).all(),
  versions: db.select().from(skillVersions).all(),
});

const BATCH_BYTES = 2 ** 21;

/** One batch of the requested files, in base64 by hash. The caller asks again for the rest. */
export function blobsOf({ store: { db } }: Library, hashes: string[]): Record<string, string> {
  const blobs: Record<string, string> = {};
  let bytes = 0;
  for (const hash of hashes) {
    const blob = db.select().from(skillBlobs).where(eq(skillBlobs.hash, hash)).get();
    if (!blob) throw new Error(`The ledger has lost the file ${hash}`);
    blobs[hash] = blob.bytes.toString('base64');
    bytes += blob.bytes.length;
    if (bytes > BATCH_BYTES) break;
  }
  return blobs;
}

function syncFolderTo(library: Library, folder: string, hash: string): void {
  if (fs.existsSync(folder) && hashOf(readBundle(folder)) === hash) return;
  const incoming = writeTempFolder(library.folder, versionOf(library, hash));
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  fs.renameSync(incoming, folder);
}

export async function applyLedger(
  library: Library,
  copy: LedgerCopy,
  fetchBlobs: (hashes: string[]) => Promise<Record<string, string>>,
): Promise<void> {
  const { store } = library;
  const missing = new Set(copy.versions.flatMap(({ files }) => files.map(({ blob }) => blob)));
  for (const { hash } of store.db.select({ hash: skillBlobs.hash }).from(skillBlobs).all()) missing.delete(hash);
  while (missing.size) {
    const blobs = await fetchBlobs([...missing].slice(0, 500));
    store.commit(() => {
      for (const [hash, base64] of Object.entries(blobs)) {
        const row = { hash, bytes: Buffer.from(base64, 'base64') };
        store.db.insert(skillBlobs).values(row).onConflictDoNothing().run();
        missing.delete(hash);
      }
    });
  }
  store.commit(() => {
    for (const name of Object.keys(TABLES) as (keyof LedgerCopy)[]) {
      store.db.delete(TABLES[name]).run();
      for (const row of copy[name]) store.db.insert(TABLES[name]).values(row).run();
    }
  });
  const wanted = new Map([
    ...allRecords(library).flatMap(({ name, hash }) => (hash ? [[liveFolder(library, name), hash] as const] : [])),
    ...openCandidates(library).map((candidate) => [stagedFolder(library, candidate), candidate.hash] as const),
  ]);
  const staging = path.join(library.folder, 'staging');
  const present = [
    ...liveNames(library).map((name) => liveFolder(library, name)),
    ...listFolder(staging).map(({ name }) => path.join(staging, name)),
  ];
  for (const folder of present) if (!wanted.has(folder)) fs.rmSync(folder, { recursive: true, force: true });
  for (const [folder, hash] of wanted) syncFolderTo(library, folder, hash);
}
