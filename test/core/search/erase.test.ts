import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { sweep } from '../../../src/core/search/tables.ts';
import { history } from '../../../src/core/store/client-schema.ts';
import { eraseRows } from '../../../src/features/forget/history.ts';
import { scratch } from '../../support/scratch.ts';
import { setUp } from './support.ts';
import { tinyModel } from './tiny-model.ts';

function erase(search, client, ids) {
  search.expire(client, ids);
  Array.from(sweep(client));
}

function bytesOf(client) {
  client.db.$client.pragma('wal_checkpoint(TRUNCATE)');
  return Buffer.concat(['', '-wal'].map((end) => fs.readFileSync(`${client.folder}/client.db${end}`)));
}

test('after erase, the file holds neither the text, its terms nor its vector', async (t) => {
  const { search, client, add, find } = setUp(t, { STEWARD_EMBEDDINGS: scratch(tinyModel()).dir });
  add('before', { thread: 'a' });
  const id = add(`blue zanzibar 鳄梨 ${'quokka '.repeat(2000)}`, { thread: 'a' });
  add('after', { thread: 'a' });
  assert.match((await find('zanzibar', { wait: true }))[0], /zanzibar/);
  const { vector } = client.db.$client.prepare('SELECT vector FROM search_vectors WHERE id = ?').get(id) as any;
  const traces = () => ['anzibar', 'uokka', '鳄', '梨', vector].filter((trace) => bytesOf(client).includes(trace));
  assert.equal(traces().length, 5);
  client.commit(() => erase(search, client, [id]));
  assert.deepEqual(traces(), []);
  assert.deepEqual(await find('zanzibar', { mode: 'keyword' }), []);
  assert.deepEqual((await find('zanzibar')).sort(), ['after', 'before']);
});

test('nor a term that was the key of an index page', async (t) => {
  const { search, client, add, find } = setUp(t);
  // Terms that differ only at their end make keys of nearly whole terms.
  const stem = (i) => `7${createHash('md5').update(`${i}`).digest('hex')}`;
  const ids = client.commit(() => Array.from({ length: 1500 }, (_, i) => add(`${stem(i)}a ${stem(i)}b ${stem(i)}c`)));
  await search.catchUp(client);
  const keys = client.db.$client.prepare('SELECT term FROM search_terms_idx').pluck().all().join();
  const secrets = [...ids.keys()].filter((i) => keys.includes(stem(i)));
  assert.ok(secrets.length);
  erase(
    search,
    client,
    secrets.map((i) => ids[i]),
  );
  const bytes = bytesOf(client);
  assert.deepEqual(
    secrets.filter((i) => bytes.includes(stem(i).slice(8))),
    [],
  );
  const kept = [...ids.keys()].find((i) => !secrets.includes(i));
  assert.equal((await find(`${stem(kept)}b`)).length, 1);
  client.db.$client.exec("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')");
});

test('nor the terms of many rows erased at once', async (t) => {
  const { search, client, add, find } = setUp(t);
  const word = (i) => `7${createHash('md5').update(`${i}`).digest('hex')}`;
  const ids = client.commit(() => Array.from({ length: 600 }, (_, i) => add(`shared ${word(i)}`)));
  await search.catchUp(client);
  client.commit(() => erase(search, client, ids.slice(0, 300)));
  const bytes = bytesOf(client);
  assert.deepEqual(
    [...ids.keys()].filter((i) => bytes.includes(word(i).slice(8))),
    [...ids.keys()].slice(300),
  );
  assert.deepEqual(await find(word(300)), [`shared ${word(300)}`]);
  client.db.$client.exec("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')");
});

test('an erase that is rolled back loses nothing', async (t) => {
  const { search, client, add, find } = setUp(t);
  const id = add('zanzibar');
  await find('zanzibar');
  const failing = () => {
    erase(search, client, [id]);
    throw new Error('later step');
  };
  assert.throws(() => client.commit(failing), /later step/);
  assert.deepEqual(await find('zanzibar'), ['zanzibar']);
});

test('a row erased while it is being embedded gets no vector', async (t) => {
  const { search, client, add, count } = setUp(t, { STEWARD_EMBEDDINGS: scratch(tinyModel()).dir });
  const id = add('red');
  add('green');
  const indexing = search.catchUp(client);
  await new Promise(setImmediate);
  erase(search, client, [id]);
  await indexing;
  assert.deepEqual([count('search_vectors'), count('search_terms')], [1, 1]);
});

test('a client whose database was replaced starts afresh', async (t) => {
  const { client, registry, add, find } = setUp(t);
  for (const text of ['old', 'older']) add(text);
  await find('old');
  registry.release('acme');
  for (const name of ['client.db', 'client.created']) fs.rmSync(`${client.folder}/${name}`);
  add('one');
  assert.deepEqual(await find('one'), ['one']);
});

test('a large erasure sweeps as it goes, so that no single step has all of its rows to pass over', async (t) => {
  const { search, client, add } = setUp(t);
  client.commit(() => {
    for (let i = 0; i <= 10_000; i++) add(i ? 'kettle' : 'zanzibar');
  });
  await search.catchUp(client);
  await eraseRows(client, search, client.db.select().from(history).all());
  assert.ok(!bytesOf(client).includes('zanzibar'));
});
