// Usage: npm run bench:backup -- [MB…]. The method is in docs/benchmarks.md. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { openDatabase } from '../src/core/store/database.ts';
import { packagePath } from '../src/core/util/files.ts';
import { scratch } from '../test/support/scratch.ts';

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [25, 100, 400, 1000];
const PEAK = `data:text/javascript,import fs from 'node:fs';
  process.on('exit', () => fs.writeSync(1, /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]))`;
const INSERT = `INSERT INTO history (channel, thread, audience, kind, speaker, text, at)
  VALUES ('slack:C1', '', 'team', 'imported', 'someone', ?, 0)`;

/** Half is one database and half one file that does not compress, with five small files a megabyte. */
function homeOf(mb) {
  const home = scratch({ 'clients/acme/client.yaml': 'name: Acme\n', 'clients/acme/workspace/large.bin': '' });
  const sqlite = openDatabase(home.path('clients/acme/client.db'), packagePath('migrations/client')).$client;
  sqlite.pragma('synchronous = OFF');
  const addMegabyte = sqlite.transaction(() => {
    for (let row = 0; row < 768; row++) sqlite.prepare(INSERT).run(randomBytes(600).toString('hex'));
  });
  for (let done = 0; done < mb / 2; done++) {
    addMegabyte();
    fs.appendFileSync(home.path('clients/acme/workspace/large.bin'), randomBytes(2 ** 20));
    for (let file = 0; file < 10; file++) home.write(`clients/acme/workspace/${done}/${file}.md`, 'A note.\n');
  }
  return { home, sqlite };
}

async function measure(home, ...args) {
  const began = performance.now();
  const child = spawn(process.execPath, ['--import', PEAK, packagePath('dist/cli/main.js'), ...args], {
    env: { STEWARD_HOME: home },
  });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (seen[name] += data));
  assert.equal((await once(child, 'close'))[0], 0, seen.stderr);
  return `${((performance.now() - began) / 1000).toFixed(1)} s, ${Math.round(Number(seen.stdout) / 1024)} MB`;
}

console.log(`Node ${process.version}, ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}`);
for (const mb of SIZES) {
  const [{ home, sqlite }, out] = [homeOf(mb), scratch()];
  // With no patience, a commit that the backup held up would throw.
  sqlite.pragma('busy_timeout = 0');
  let commits = 0;
  const load = setInterval(() => (commits += sqlite.prepare(INSERT).run('load').changes), 10);
  const backup = await measure(home.dir, 'backup', out.path('home.tar.gz'));
  clearInterval(load);
  sqlite.close();
  fs.rmSync(home.dir, { recursive: true });
  const restore = await measure(out.path('home'), 'restore', out.path('home.tar.gz'));
  fs.rmSync(out.dir, { recursive: true });
  console.log(`${mb} MB: backup ${backup} beside ${commits} commits; restore ${restore}`);
}
