// What steward.db holds of one client. Plain SQL, since a copy from before a migration has older tables.
import type Sqlite from 'better-sqlite3';
import { type Address, localId } from '../../core/util/ids.ts';
import { escapeMarkdown, hasPhrase } from '../../core/util/text.ts';
import type { Evidence } from '../skills/evidence.ts';

export interface Traces {
  id: string;
  name: string;
  channels: Address[];
}

type Row = Record<string, string | null>;

export function eraseTraces(sqlite: Sqlite.Database, { id, name, channels }: Traces): void {
  const run = (source: string, ...values: unknown[]) => sqlite.prepare(source).run(...values);
  const all = (source: string, ...values: unknown[]) => sqlite.prepare<unknown[], Row>(source).all(...values);
  const tables = all("SELECT name FROM sqlite_schema WHERE type = 'table'").map((row) => String(row.name));
  const has = (table: string, column: string) =>
    all('SELECT 1 FROM pragma_table_info(?) WHERE name = ?', table, column).length > 0;
  const names = (text: string | null | undefined) =>
    [id, name, escapeMarkdown(name), ...channels].some((word) => hasPhrase(text ?? '', word));
  const ownParts = [id, ...channels.map(localId)];
  const isOwnKey = (key: string) =>
    key.includes(`:clients/${id}/`) || ownParts.some((part) => `${key.replaceAll('@', ':')}:`.includes(`:${part}:`));

  // The install's caps must still count what was spent.
  const onAnyShard = "instr(client || '/', ? || '/') = 1";
  run(
    `INSERT INTO spend (day, client, usd) SELECT day, '', usd FROM spend WHERE ${onAnyShard}
     ON CONFLICT (day, client) DO UPDATE SET usd = usd + excluded.usd`,
    id,
  );
  run(`DELETE FROM spend WHERE ${onAnyShard}`, id);
  run('UPDATE skill_candidates SET client = NULL WHERE client = ?', id);
  for (const table of tables.filter((one) => has(one, 'client'))) run(`DELETE FROM "${table}" WHERE client = ?`, id);

  // A shared skill's card may quote one of this client's cases.
  const quoting: string[] = [];
  for (const row of has('skill_candidates', 'evidence') ? all('SELECT id, evidence FROM skill_candidates') : []) {
    const evidence: Evidence | null = JSON.parse(row.evidence ?? 'null');
    if (!evidence?.results.some(({ client }) => client === id)) continue;
    const results = evidence.results.filter(({ client }) => client !== id);
    run('UPDATE skill_candidates SET evidence = ? WHERE id = ?', JSON.stringify({ ...evidence, results }), row.id);
    quoting.push(String(row.id));
  }
  for (const table of ['skill_candidates', 'skill_events']) {
    for (const row of all(`SELECT id, "trigger" FROM ${table}`).filter(({ trigger }) => names(trigger)))
      run(`UPDATE ${table} SET "trigger" = '[erased]' WHERE id = ?`, row.id);
  }
  for (const { id: row, channel, topic, post } of all('SELECT id, channel, topic, post FROM outbox')) {
    const quotes = quoting.some((candidate) => topic?.includes(candidate));
    if (quotes || channels.includes(channel as Address) || names(JSON.parse(post ?? 'null')?.text))
      run('DELETE FROM outbox WHERE id = ?', row);
  }

  run("UPDATE audit SET subject = '[erased]' WHERE subject = ?", id);

  for (const { key, value } of all('SELECT key, value FROM state')) {
    const isChoice = key?.startsWith('client:') && value === id;
    if (key === 'config:clients' || key === 'install:paused' || key === 'stable-ids') {
      const owners: [string, unknown][] = JSON.parse(value ?? '[]');
      run('UPDATE state SET value = ? WHERE key = ?', JSON.stringify(owners.filter(([one]) => one !== id)), key);
    } else if (isChoice || isOwnKey(key ?? '') || (key === 'problems' && names(value)))
      run('DELETE FROM state WHERE key = ?', key);
  }
  for (const part of ownParts) run("DELETE FROM seen WHERE instr(replace(key, '@', ':') || ':', ?)", `:${part}:`);
}
