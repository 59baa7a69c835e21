// Where each client's data is, for `steward doctor`. An install with no shards has nothing to say.
import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { shardOfHome } from '../core/clients/placement.ts';
import type { Settings } from '../core/config/settings.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { GATEWAY } from '../core/store/shard-schema.ts';
import type { Finding } from '../core/util/errors.ts';

function placesIn(home: string): Map<string, string> {
  const file = path.join(home, 'steward.db');
  if (!fs.existsSync(file)) return new Map();
  const sqlite = new Sqlite(file, { readonly: true });
  try {
    return new Map(sqlite.prepare<[], [string, string]>('SELECT client, shard FROM placements').raw().all());
  } finally {
    sqlite.close();
  }
}

export function checkShards(home: string, { install, clients }: Settings): Finding[] {
  const messages = shardMessages[install.language];
  const places = placesIn(home);
  if (!shardOfHome(home) && places.size === 0 && ![...clients.values()].some(({ shard }) => shard)) return [];
  const byShard = new Map<string, string[]>();
  const findings: Finding[] = [];
  for (const { id, shard: wanted = GATEWAY } of clients.values()) {
    const now = places.get(id) ?? GATEWAY;
    byShard.set(now, [...(byShard.get(now) ?? []), id]);
    if (now === wanted) continue;
    const detail = messages.notYetMoved(messages.where(now), messages.where(wanted));
    findings.push({ level: 'warning', subject: id, detail, fix: messages.letItMove });
  }
  const listed = [...byShard].map(
    ([shard, ids]): Finding => ({
      level: 'ok',
      subject: messages.clientsAt(messages.where(shard)),
      detail: ids.join(', '),
    }),
  );
  return [...listed, ...findings];
}
