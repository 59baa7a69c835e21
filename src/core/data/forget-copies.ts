// `/forget` in the copies of a client's database that were made before an upgrade.
import fs from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { Audience } from '../chat/audience.ts';
import { type Scan, scanTable } from '../store/batches.ts';
import { migrationCopies } from '../store/migrations.ts';
import type { Erasing } from './forget.ts';
import type { Matcher } from './matcher.ts';

async function copyHolds(file: string, matcher: Matcher, reaches: (audience: Audience) => boolean): Promise<boolean> {
  const inReach = (row: string) => reaches(row.slice(0, row.indexOf('\n')) as Audience) && matcher.mayMatch(row);
  // Every release has these tables. A transcript's rows have no audience, so only the team's erasure looks at them.
  const scans: [string, Scan][] = [
    ['history', { columns: ['audience', 'text'], test: inReach }],
    ['memory_changes', { columns: ['audience', 'edits'], test: inReach }],
  ];
  if (reaches('team')) {
    scans.push(['messages', { columns: ['parts'], test: matcher.mayMatch }]);
    scans.push(['segments', { columns: ['system'], test: matcher.mayMatch }]);
  }
  const sqlite = new Sqlite(file, { readonly: true });
  try {
    for (const [table, scan] of scans) for await (const _ of scanTable(() => sqlite, table, scan)) return true;
    return false;
  } finally {
    sqlite.close();
  }
}

/** Deletes the copies of the client's database from before an upgrade that hold the words, or cannot be read. */
export async function deleteDatabaseCopies({ client, matcher, reaches }: Erasing): Promise<void> {
  for (const file of migrationCopies(client.folder))
    if (await copyHolds(file, matcher, reaches).catch(() => true)) await fs.promises.rm(file, { force: true });
}
