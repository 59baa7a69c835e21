import { ClientRegistry } from '../../../src/core/clients/registry.ts';
import { Search } from '../../../src/core/search/search.ts';
import { addHistory } from '../../../src/core/store/history.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { testClock } from '../../support/clock.ts';
import { plainFeatures } from '../../support/features.ts';
import { scratch } from '../../support/scratch.ts';

/** A Wednesday. */
export const NOW = Date.parse('2026-03-18T12:00:00Z');

/** A home with the clients acme and globex, and a search over it. */
export function setUp(t, env: any = { STEWARD_EMBEDDINGS: 'off' }) {
  const home = scratch({
    'clients/acme/client.yaml': 'timezone: UTC\n',
    'clients/globex/client.yaml': 'timezone: UTC\n',
  });
  const clock = testClock(NOW);
  const registry = new ClientRegistry(home.dir, {}, clock, plainFeatures());
  const client = registry.client('acme');
  const progress = [];
  const searches = [];
  const open = (variables = env) => {
    const log = createLog('warn', { write: (line) => progress.push(line) });
    searches.push(new Search({ env: variables, clock, log, onProgress: (text) => progress.push(text) }));
    return searches.at(-1);
  };
  const search = open();
  t.after(async () => {
    for (const each of searches) await each.close();
    registry.close();
  });
  let threads = 0;
  /** Adds a row, by default in a thread of its own, and returns its id. */
  const add = (
    text,
    { channel = 'slack:C1', thread = `t${threads++}`, audience = 'team', to = client, ...entry }: any = {},
  ) => {
    addHistory(to, { channel, thread, audience }, { kind: 'overheard', speaker: 'Dana', text, ...entry });
    return to.db.$client.prepare('SELECT max(id) AS id FROM history').get().id;
  };
  const find = async (query, { using = search, from = client, ...options }: any = {}) =>
    (await using.find(from, query, { audiences: ['team', 'shared'], limit: 10, ...options })).map(({ text }) => text);
  const count = (table) => (client.db.$client.prepare(`SELECT count(*) AS n FROM ${table}`).get() as any).n;
  return { home, clock, registry, client, search, open, progress, add, find, count };
}

export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
