import type Sqlite from 'better-sqlite3';
import { namesClient, plainSql } from '../../core/data/erase-install-rows.ts';
import type { ErasedClient, FeatureData } from '../../core/data/feature-data.ts';
import type { Evidence } from './evidence.ts';

/** The shared library keeps the client's candidates, but nothing that names or quotes the client. */
function eraseFromSharedLibrary(sqlite: Sqlite.Database, client: ErasedClient): void {
  const { run, all, has } = plainSql(sqlite);
  run('UPDATE skill_candidates SET client = NULL WHERE client = ?', client.id);
  for (const row of has('skill_candidates', 'evidence') ? all('SELECT id, evidence FROM skill_candidates') : []) {
    const evidence: Evidence | null = JSON.parse(row.evidence ?? 'null');
    if (!evidence?.results.some((one) => one.client === client.id)) continue;
    const results = evidence.results.filter((one) => one.client !== client.id);
    run('UPDATE skill_candidates SET evidence = ? WHERE id = ?', JSON.stringify({ ...evidence, results }), row.id);
    // Its card may quote one of this client's cases.
    run('DELETE FROM outbox WHERE instr(topic, ?)', row.id);
  }
  for (const table of ['skill_candidates', 'skill_events']) {
    for (const row of all(`SELECT id, "trigger" FROM ${table}`).filter(({ trigger }) => namesClient(client, trigger)))
      run(`UPDATE ${table} SET "trigger" = '[erased]' WHERE id = ?`, row.id);
  }
}

export const skillsData: FeatureData = {
  forget: async () => (await import('./forget.ts')).forget,
  retain: 'none',
  eraseClient: { installRows: eraseFromSharedLibrary },
  renameClient(install, { from, to }) {
    const { run, all } = plainSql(install.db.$client);
    for (const row of all('SELECT id, evidence FROM skill_candidates WHERE instr(evidence, ?)', JSON.stringify(from))) {
      const evidence: Evidence = JSON.parse(String(row.evidence));
      const results = evidence.results.map((one) => (one.client === from ? { ...one, client: to } : one));
      run('UPDATE skill_candidates SET evidence = ? WHERE id = ?', JSON.stringify({ ...evidence, results }), row.id);
    }
  },
};
