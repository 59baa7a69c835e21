import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { scratch } from '../support/scratch.ts';
import { until } from '../support/wait.ts';
import { ACME, createWorld, GLOBEX, STAFF, TG, textIn } from '../support/world.ts';
import { copyBuild } from './built.ts';

const DATABASE = 'clients/acme/client.db';
const main = copyBuild();

const steward = (home, ...args): Promise<{ ok: boolean; said: string }> =>
  new Promise((resolve) => {
    const env = { PATH: process.env.PATH, HOME: home, STEWARD_HOME: home };
    execFile(process.execPath, [main, ...args], { env }, (error, _, said) => resolve({ ok: !error, said }));
  });

/** Overwrites the first page of a table. The file still opens. */
function spoilTable(file, table) {
  const sqlite = new Sqlite(file);
  const page = sqlite.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(table) as number;
  const size = sqlite.pragma('page_size', { simple: true }) as number;
  sqlite.close();
  fs.writeFileSync(file, fs.readFileSync(file).fill(0xab, (page - 1) * size, page * size));
}

const DAMAGE = {
  'at open': (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0xab, 0, 200)),
  'in the middle of a step': (file) => spoilTable(file, 'segments'),
};

for (const [when, spoil] of Object.entries(DAMAGE)) {
  test(`damage found ${when} stops one client, and the command in the notice brings it back`, async (t) => {
    const world = await createWorld(t, { start: false });
    const { slack, telegram, home } = world;
    const backups = scratch();
    const [good, later] = [backups.path('good.tar.gz'), backups.path('later.tar.gz')];
    await world.spawn();
    const { thread } = await world.ask('the launch is in March');
    assert.ok((await steward(home.dir, 'backup', good)).ok);
    assert.match((await steward(home.dir, 'restore', good, '--client', 'acme')).said, /is not damaged/);
    const { message: answered } = await world.ask('answered after the backup');
    await world.settle();
    await world.stop();
    new Sqlite(home.path(DATABASE)).exec('PRAGMA wal_checkpoint(TRUNCATE)').close();
    spoil(home.path(DATABASE));
    home.write('clients/acme/workspace/new.md', 'newer than the backup');

    await world.spawn();
    slack.mention(STAFF, ACME, 'when is the launch?', thread);
    const notice = await world.sees('is damaged');
    assert.equal(notice.channel, 'D0OPERATOR');
    await world.ask('hello', { channel: GLOBEX });
    // Slack may offer an answered message again while the client is stopped.
    slack.redeliver(answered);
    await world.settle();
    await world.stop();
    await world.spawn();
    telegram.dm(TG.member, 'anyone there?');
    await until('it to be accepted', () => telegram.pending().length === 0);
    await world.ask('hello again', { channel: GLOBEX });
    assert.equal(world.requests().length, 4);

    // The others are still backed up, and that archive is not taken for a copy of the damaged client.
    assert.match((await steward(home.dir, 'backup', later)).said, /acme\/client.db is damaged, and was left out/);
    assert.match((await steward(home.dir, 'restore', later, '--client', 'acme')).said, /holds no database/);
    assert.ok((await steward(backups.path('home'), 'restore', later)).ok);
    assert.ok(backups.exists('home/clients/globex/client.db') && backups.exists(`home/${DATABASE}.damaged`));
    assert.match((await steward(home.dir, 'restore', good, '--client', 'nobody')).said, /has no client nobody/);

    const words = /steward (restore FILE --client \w+)/.exec(notice.text)[1].split(' ');
    const { ok, said } = await steward(home.dir, ...words.map((word) => (word === 'FILE' ? good : word)));
    assert.ok(ok, said);
    assert.ok(fs.existsSync(/kept as (\S+)\. /.exec(said)[1]));
    await until('both answers', () => world.shown('OK').length === 2);
    assert.match(world.requests().map(textIn).join('\n'), /launch is in March.*when is the launch/);
    assert.equal(home.read('clients/acme/workspace/new.md'), 'newer than the backup');

    // Slack's history is read again, and holds a message that the restored database never saw.
    slack.disconnect();
    await world.ask('and now?');
    await world.settle();
    assert.equal(world.requests().length, 7);
  });
}
