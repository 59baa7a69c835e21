// One night's retention for one client. Open work, memory and spending records never expire.
import fs from 'node:fs';
import type { Client } from '../../core/clients/client.ts';
import type { Retention } from '../../core/config/settings.ts';
import { dataParts } from '../../core/data/feature-data.ts';
import { isOldFile, type RetainSteps } from '../../core/data/retain.ts';
import type { Search } from '../../core/search/search.ts';
import { migrationCopies } from '../../core/store/migrations.ts';
import { setTimer } from '../../core/store/timers.ts';
import { DAY } from '../../core/util/clock.ts';

const STEPS: [limit: keyof Retention, ...steps: (keyof RetainSteps)[]][] = [
  ['history_days', 'history'],
  ['transcript_days', 'transcripts'],
  ['run_days', 'runs', 'scheduledRuns', 'snapshots'],
  ['case_days', 'cases'],
  ['file_days', 'files'],
];

/** A pre-migration copy holds only data that is at least as old as the file, so an old copy is deleted whole. */
async function dropCopies(client: Client, before: number): Promise<void> {
  for (const file of migrationCopies(client.folder)) if (await isOldFile(file, before)) await fs.promises.rm(file);
}

export async function retain(client: Client, search: Search, shutdown: AbortSignal): Promise<void> {
  const { retention } = client.settings;
  const parts = dataParts(client.features, 'retain');
  for (const settle of dataParts(client.features, 'settle')) await settle(client);
  if (!client.clock.recentlyJumped?.()) for (const { always } of parts) await always?.expire(client);
  if (!Object.keys(retention).length) return;
  const busy = parts.flatMap((part) => part.busy ?? []).join(' UNION ');
  const night = { client, search, shutdown, busy, parts };
  for (const [limit, ...steps] of STEPS) {
    const days = retention[limit] ?? retention.days;
    if (days === undefined || shutdown.aborted) continue;
    const before = client.clock.now() - days * DAY;
    for (const step of steps) for (const part of parts) await part[step]?.(night, before);
    if (limit !== 'file_days') await dropCopies(client, before);
  }
  if (!shutdown.aborted) client.commit(() => setTimer(client, 'purge', '', client.clock.now()));
}
