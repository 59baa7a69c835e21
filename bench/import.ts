// Usage: npm run bench:import -- [telegram|slack|hermes] [MESSAGES…]. The method is in docs/benchmarks.md.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { packagePath } from '../src/core/util/files.ts';
import { scratch } from '../test/support/scratch.ts';

const words = process.argv.slice(2);
const given = words.map(Number).filter(Boolean);
const kinds = words.filter((word) => !Number(word));
const SIZES = given.length > 0 ? given : [25_000, 200_000];
/** With room to spare, V8 puts off collecting, and garbage would pass for growth. */
const SMALL_HEAP = ['--max-old-space-size=64', '--max-semi-space-size=4'];
const MAIN = packagePath('dist/cli/main.js');
const REPORT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;
const START = 1_700_000_000;
const textOf = (n) => `Order ${n % 9973} for the spring launch is ${['late', 'ready', 'paid'][n % 3]}. `.repeat(4);

function writeArray(file, [before, after], count, itemOf) {
  const handle = fs.openSync(file, 'w');
  fs.writeSync(handle, before);
  for (let n = 0; n < count; n++) fs.writeSync(handle, `${n ? ',' : ''}${JSON.stringify(itemOf(n))}`);
  fs.writeSync(handle, after);
  fs.closeSync(handle);
  return file;
}

/** Each writes all its messages into one file, and returns that. */
const SOURCES = {
  telegram: (folder, count) =>
    writeArray(
      folder.path('result.json'),
      ['{"chats":{"list":[{"name":"Acme","type":"private_group","id":5,"messages":[', ']}]}}'],
      count,
      (id) => ({ id, type: 'message', date_unixtime: String(START + id), from: 'Ann', text: textOf(id) }),
    ),
  slack(folder, count) {
    folder.write('channels.json', '[{"id":"C1","name":"acme"}]');
    folder.write('acme/2023-11-14.json', '');
    const message = (n) => ({ ts: `${START + n}.000100`, user: 'U1', text: textOf(n) });
    return writeArray(folder.path('acme/2023-11-14.json'), ['[', ']'], count, message);
  },
  hermes(folder, count) {
    const db = new Database(folder.path('state.db'));
    db.exec('create table sessions (id primary key, source)');
    db.exec('create table messages (session_id, role, content, timestamp, active)');
    const insert = db.prepare("insert into messages values (?, 'user', ?, ?, 1)");
    db.transaction(() => {
      for (let n = 0; n < count; n++) insert.run(`s${Math.floor(n / 100)}`, textOf(n), START + n);
    })();
    db.close();
    return folder.path('state.db');
  },
};

for (const [kind, write] of Object.entries(SOURCES)) {
  if (kinds.length > 0 && !kinds.includes(kind)) continue;
  for (const count of SIZES) {
    const [source, home] = [scratch(), scratch({ 'clients/acme/client.yaml': 'channels: [telegram:-5]\n' })];
    const megabytes = fs.statSync(write(source, count)).size / 1e6;
    const started = performance.now();
    const args = [...SMALL_HEAP, '--import', REPORT_PEAK, MAIN, 'import', kind, source.dir, '--client', 'acme'];
    const env = { STEWARD_HOME: home.dir, STEWARD_EMBEDDINGS: 'off' };
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8' });
    assert.match(stdout, new RegExp(`: ${count} new`), stderr);
    const [seconds, peak] = [(performance.now() - started) / 1000, Number(/peak (\d+)/.exec(stderr)[1]) / 1024];
    console.log(
      `${kind}: ${count} messages, ${megabytes.toFixed(0)} MB, ${seconds.toFixed(0)} s, peak ${peak.toFixed(0)} MiB`,
    );
    for (const { dir } of [source, home]) fs.rmSync(dir, { recursive: true });
  }
}
