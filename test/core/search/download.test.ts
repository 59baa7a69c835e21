import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { checkEmbeddings } from '../../../src/core/search/doctor.ts';
import { DEFAULT_MODELS } from '../../../src/core/search/embedding/models.ts';
import { HOUR } from '../../../src/core/util/clock.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { setUp } from './support.ts';
import { fakeHub, tinyModel } from './tiny-model.ts';

const [BEST, FALLBACK] = DEFAULT_MODELS;

async function withHub(t, models = { [BEST]: tinyModel() }, variables = {}) {
  const hub = await fakeHub(t, models);
  const cache = scratch();
  const env = { HF_ENDPOINT: `${hub.url}/`, XDG_CACHE_HOME: cache.dir, ...variables };
  const world = setUp(t, env);
  world.add('red');
  const partial = cache.path(`steward/models/${BEST}.partial`);
  const arrivedBytes = () => {
    const part = fs.existsSync(partial) && fs.readdirSync(partial).find((name) => name.startsWith('model.'));
    return part ? fs.statSync(`${partial}/${part}`).size : 0;
  };
  return { ...world, hub, env, arrivedBytes, has: (name) => cache.exists(`steward/models/${name}`) };
}

const stall = (response, bytes) => {
  response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 3000));
};

test('downloads once on first use, with progress, though two searches ask together', async (t) => {
  const { hub, search, open, client, count, progress, env } = await withHub(t);
  assert.deepEqual([search.embedder.ready, checkEmbeddings(env).level, hub.requests], [false, 'ok', []]);
  await Promise.all([search.catchUp(client), open().catchUp(client)]);
  assert.equal(count('search_vectors'), 1);
  assert.equal(hub.requests.filter((request) => request.includes('/storage')).length, 1);
  assert.match(progress.join('\n'), /Downloading .*: 100% of 1 MB/);
});

test('keywords serve during a stalled download, which gives up, and later resumes', async (t) => {
  const { hub, search, client, clock, count, find, has, progress, arrivedBytes } = await withHub(t);
  hub.fault = stall;
  const attempt = search.catchUp(client);
  await until('the first bytes', () => arrivedBytes() === 3000);
  assert.deepEqual(await find('red'), ['red']);
  clock.advance(HOUR);
  await attempt;
  assert.match(progress.at(-1), /Cannot download model.safetensors .* stopped answering.* keywords alone/);
  assert.equal(has(BEST), false);

  hub.fault = undefined;
  hub.requests.length = 0;
  assert.deepEqual(await find('red', { wait: true }), ['red']);
  assert.deepEqual(hub.requests, []);
  clock.advance(HOUR);
  search.indexSoon(client);
  await until('the vector', () => count('search_vectors') === 1);
  assert.ok(hub.requests.some((request) => request.endsWith('bytes=2999-')));
});

test('closing ends a download, and a server that ignores ranges starts it again', async (t) => {
  const { hub, search, open, client, count, arrivedBytes } = await withHub(t);
  hub.fault = stall;
  const attempt = search.catchUp(client);
  await until('the first bytes', () => arrivedBytes() === 3000);
  await search.close();
  await attempt;
  hub.fault = (response, bytes) => response.end(bytes);
  await open().catchUp(client);
  assert.equal(count('search_vectors'), 1);
});

for (const [fault, answer, message] of [
  ['a damaged file', (response, bytes) => response.end(Buffer.from(bytes).fill(7, 5000, 5001)), /damaged/],
  ['a server error', (response) => response.writeHead(503).end(), /HTTP 503/],
  ['a broken connection', (response) => response.destroy(), /Cannot download/],
] as const) {
  test(`${fault} leaves no model, and is no reason to take the fallback`, async (t) => {
    const { hub, find, has, progress, arrivedBytes } = await withHub(t, {
      [BEST]: tinyModel(),
      [FALLBACK]: tinyModel(2),
    });
    hub.fault = answer;
    assert.deepEqual(await find('red', { wait: true }), ['red']);
    assert.match(progress.at(-1), message);
    assert.deepEqual([has(BEST), has(FALLBACK), arrivedBytes()], [false, false, 0]);
  });
}

test('falls back when the hub lacks the best model, says so, and keeps to that choice', async (t) => {
  const models = { [FALLBACK]: tinyModel(2) };
  const { hub, search, open, client, progress, env } = await withHub(t, models);
  await search.catchUp(client);
  assert.match(progress[0], /does not serve .*granite.* Trying .*paraphrase/);
  assert.equal(checkEmbeddings(env).level, 'warning');
  models[BEST] = tinyModel();
  hub.requests.length = 0;
  const later = open();
  await later.catchUp(client);
  assert.deepEqual([later.embedder.id, hub.requests], [search.embedder.id, []]);
});

test('a named model has no fallback, and off asks for nothing', async (t) => {
  const { hub, find, open, progress, env } = await withHub(t, undefined, { STEWARD_EMBEDDINGS: 'acme/typo' });
  const off = open({ ...env, STEWARD_EMBEDDINGS: 'off' });
  assert.deepEqual(await find('red', { using: off, wait: true }), ['red']);
  assert.deepEqual([off.embedder, hub.requests], [undefined, []]);
  assert.deepEqual(await find('red', { wait: true }), ['red']);
  assert.match(progress.join(), /does not serve config.json of acme\/typo/);
  assert.equal(hub.requests.length, 1);
});
