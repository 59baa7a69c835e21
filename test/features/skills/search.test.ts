import assert from 'node:assert/strict';
import fs from 'node:fs';
import { beforeEach, test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { searchCatalog } from '../../../src/core/search/catalog/search.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';

const SKILLS = [
  { name: 'billing', description: 'Chase overdue invoices.' },
  { name: 'airquality', description: 'Smog by postcode.' },
  { name: 'weekly-report', description: '整理每周的销售报告。' },
  { name: 'tide-table', description: 'High water at a port, for a weekly report, or a report weekly.' },
];
const TOPICS = [/invoice|owes/, /smog/i, /报告/, /water/];

/** A model that knows four topics. `gate` holds back the passages. */
function model(id = 'one', gate: Promise<unknown> | undefined = undefined) {
  const passages = [];
  const embed = async (texts, as) => {
    if (as === 'passage') passages.push(...texts) && (await gate);
    return texts.map((text) => Float32Array.from([...TOPICS.map((topic) => Number(topic.test(text))), 0.1]));
  };
  return { id, ready: true, embed, passages };
}

const find = async (query, options = {}, skills = SKILLS) =>
  (await searchCatalog(skills, query, { embedder: undefined, limit: 4, ...options })).map(({ name }) => name);

let cache;
beforeEach(() => {
  cache = scratch();
  process.env.XDG_CACHE_HOME = cache.dir;
});

test('keywords find stems, Chinese and parts of a name, and nothing else', async () => {
  assert.deepEqual(await find('Can you help with chasing an invoice?'), ['billing']);
  assert.deepEqual(await find('帮我写销售周报'), ['weekly-report']);
  assert.deepEqual(await find('quality'), ['airquality']);
  for (const query of ['', ' ', '"*(', 'zebra', '\ud800']) assert.deepEqual(await find(query), []);
  assert.deepEqual(await find('Weekly Report', { limit: 1 }), ['weekly-report']);
});

test('meaning finds a skill that shares no word, and a blank query finds none', async () => {
  assert.deepEqual(await find('who owes us'), []);
  assert.deepEqual(await find('who owes us', { embedder: model(), limit: 1 }), ['billing']);
  assert.deepEqual(await find(' ', { embedder: model() }), []);
});

test('a text is embedded once for each model, across restarts, and is not stored', async () => {
  const first = model();
  await Promise.all([find('a', { embedder: first }), find('b', { embedder: first })]);
  assert.equal(first.passages.length, new Set(first.passages).size);

  const restarted = model();
  await find('a', { embedder: restarted }, [...SKILLS.slice(1), { name: 'billing', description: 'Changed.' }]);
  assert.deepEqual(restarted.passages, ['billing: Changed.', 'Changed.']);
  const other = model('two');
  await find('a', { embedder: other });
  assert.deepEqual(other.passages, first.passages);

  for (const name of fs.readdirSync(cache.path('steward/skill-vectors'))) {
    assert.doesNotMatch(cache.read(`steward/skill-vectors/${name}`), /invoices/);
    cache.write(`steward/skill-vectors/${name}`, 'damaged');
  }
  assert.deepEqual(await find('who owes us', { embedder: model(), limit: 1 }), ['billing']);
});

test('only `wait` waits for a download, and a failing model leaves keywords', async () => {
  const absent = { ...model(), ready: false };
  assert.deepEqual(await find('invoices', { embedder: absent }), ['billing']);
  assert.deepEqual(absent.passages, []);
  assert.deepEqual(await find('who owes us', { embedder: absent, wait: true, limit: 1 }), ['billing']);
  const failing = { ...model(), embed: () => Promise.reject(new Error('no model')) };
  assert.deepEqual(await find('invoices', { embedder: failing, wait: true }), ['billing']);
});

test('slow vectors are not waited for, and serve a later search', async (t) => {
  const gate = { open: (_?) => {} };
  const embedder = model('one', new Promise((resolve) => (gate.open = resolve)));
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const found = find('invoices', { embedder });
  await setImmediate();
  t.mock.timers.tick(3000);
  assert.deepEqual(await found, ['billing']);
  t.mock.timers.reset();
  gate.open();
  await until('the vectors', () => cache.exists('steward/skill-vectors'));
  assert.deepEqual(await find('who owes us', { embedder, limit: 1 }), ['billing']);
  assert.equal(embedder.passages.length, 2 * SKILLS.length);
});
