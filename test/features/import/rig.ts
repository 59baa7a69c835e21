import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { builtInPlatforms } from '../../../src/app.ts';
import { openOwner } from '../../../src/cli/open-owner.ts';
import { answerRequest } from '../../../src/cli/owner.ts';
import { history } from '../../../src/core/store/client-schema.ts';
import { feed } from '../../../src/features/import/feed.ts';
import { scratch } from '../../support/scratch.ts';

/**
 * A home that Hermes 0.19.0 or OpenClaw 2026.9.6 wrote, trimmed to what it was told and the layouts of its tables.
 * Its databases stay open, as under a running program, so their rows are only in the write-ahead log.
 */
export function peerHome(t, peer, more = {}) {
  const { files, databases } = JSON.parse(fs.readFileSync(new URL(`homes/${peer}.json`, import.meta.url), 'utf8'));
  const home = scratch({ ...files, ...more });
  const open = {};
  const add = (file, table, row) => {
    const values = Object.values(row).map((one: any) => (one.base64 ? Buffer.from(one.base64, 'base64') : one));
    open[file].prepare(`insert into ${table} (${Object.keys(row)}) values (${values.map(() => '?')})`).run(values);
  };
  for (const [file, tables] of Object.entries<any>(databases)) {
    home.write(file, '');
    open[file] = new Database(home.path(file));
    open[file].pragma('journal_mode = wal');
    t.after(() => open[file].close());
    for (const [table, { columns, rows }] of Object.entries<any>(tables)) {
      open[file].exec(`create table ${table} (${columns})`);
      for (const row of rows) add(file, table, row);
    }
  }
  return { ...home, add };
}

const filesUnder = (dir) =>
  (fs.readdirSync(dir, { recursive: true }) as string[]).filter((file) => fs.statSync(path.join(dir, file)).isFile());

export const fingerprint = (dir) =>
  filesUnder(dir).map((file) => {
    const hash = createHash('sha256').update(fs.readFileSync(path.join(dir, file)));
    return `${file} ${fs.statSync(path.join(dir, file)).mtimeMs} ${hash.digest('hex')}`;
  });

/** The files that hold this text. */
export const holding = (dir, text) =>
  filesUnder(dir).filter((file) => fs.readFileSync(path.join(dir, file)).includes(text));

/** A home with two clients and no bot. */
export async function destination(t, files = {}) {
  const home = scratch({
    'steward.yaml': 'operators: [slack:U0BOSS]\n',
    'clients/acme/client.yaml':
      '# Ours\nname: Acme\nchannels: [telegram:-100123, slack:C0ACME]\nshared_channels: [slack:C0BOTH]\nmembers: [telegram:7001]\n',
    'clients/globex/client.yaml': 'channels: [slack:C0GLOBEX, telegram:-1000000000077]\nguests: [telegram:8001]\n',
    ...files,
  });
  const owner = await openOwner(home.dir, { STEWARD_EMBEDDINGS: 'off' });
  t.after(owner.close);
  const client = owner.app.client('acme');
  return {
    home,
    client,
    async bring(reader, source, { agent = undefined, ...choices } = {} as any) {
      const usual = { client: 'acme', source: reader.name, dryRun: false, owner: 'slack:U0BOSS', channels: [] };
      const { counts, left } = await feed(
        reader({ path: source, client: client.settings, agent, platforms: builtInPlatforms }),
        (items) => answerRequest(owner, 'importBatch', JSON.parse(JSON.stringify({ ...usual, ...choices, items }))),
      );
      const added = counts.reduce((sum, count) => sum + count.added, 0);
      return { counts, added, left: left.map(({ what, why }) => `${what}: ${why}`) };
    },
    messages: () =>
      client.db
        .select()
        .from(history)
        .all()
        .map(({ audience, speaker, text }) => `${audience} ${speaker}: ${text}`)
        .sort(),
  };
}

export function includesAll(list, wanted) {
  assert.deepEqual(
    wanted.filter((one) => !list.includes(one)),
    [],
    `It has: ${list}`,
  );
}
