import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { HOUR } from '../../../src/core/util/clock.ts';
import { backUp } from '../../../src/features/backup/backup.ts';
import { backupMessages } from '../../../src/features/backup/messages.ts';
import { copyBuild } from '../../faults/built.ts';
import { spoilHeader } from '../../faults/spoil.ts';
import { command } from '../../features/memory/chat.ts';
import { scratch } from '../../support/scratch.ts';
import { recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, LEAD, OPERATOR, STAFF, TG, textIn } from '../../support/world.ts';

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
  'at open': spoilHeader,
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

test("a damaged client's neighbours keep their review channel and their Telegram stream", async (t) => {
  const [operator, review, group] = [7500, -100999, -100555];
  const world = await createWorld(t, {
    settings: { operators: [`telegram:${operator}`], review_channel: `telegram:${review}` },
    files: { 'clients/globex/client.yaml': `channels: [telegram:${group}]` },
  });
  await world.ask('hello');
  await world.stop();
  spoilHeader(world.home.path(DATABASE));
  await world.start();
  await world.sees('is damaged');

  world.telegram.mention(operator, review, '/approvals');
  await world.sees('Nothing is waiting');
  world.telegram.migrate(TG.group, -100777);
  world.script({ text: 'Globex goes on.' });
  world.telegram.mention(operator, group, 'hello');
  await world.sees('Globex goes on.');
  assert.match(world.home.read('clients/acme/client.yaml'), /telegram:-100777/);
  assert.deepEqual(world.bot.owner.registry.library.scheduled(), []);
});

test('a client that starts again with no backup answers what was held, and repeats nothing', async (t) => {
  const world = await createWorld(t);
  const { slack, home } = world;
  const { message: answered } = await world.ask('before the damage');
  await world.stop();
  spoilHeader(home.path(DATABASE));
  await world.start();
  await world.sees('is damaged');
  slack.mention(STAFF, ACME, 'during the damage');
  await until('it to be accepted', () => slack.unacknowledged.size === 0);
  await world.stop();

  for (const name of fs.readdirSync(home.path('clients/acme')))
    if (name.startsWith('client.db')) fs.rmSync(home.path(`clients/acme/${name}`));
  await world.start();
  await world.sees('OK');
  slack.redeliver(answered);
  await world.ask('afterwards');
  await world.settle();
  const asked = world.requests().map((body) => /(before|during) the damage|afterwards/.exec(textIn(body))[0]);
  assert.deepEqual(asked, ['before the damage', 'during the damage', 'afterwards']);
});

test("an approval that Slack's history still holds does not decide a restored card", async (t) => {
  const invoice = recording('send_invoice', { policy: 'ask' });
  const world = await createWorld(t, { tools: [invoice] });
  const backup = scratch().path('home.tar.gz');
  world.script({ calls: [['send_invoice', { amount: 9000 }]] }, { text: 'Billed.' });
  world.slack.mention(STAFF, ACME, 'bill them');
  const card = await world.card('send_invoice');
  const approve = `!approve ${/id (\w{6})/.exec(card.text)[1]}`;
  await world.settle();
  assert.ok((await steward(world.home.dir, 'backup', backup)).ok);
  await command(world, approve, ACME, LEAD);
  await world.sees('Billed.');
  await world.stop();

  fs.rmSync(world.home.dir, { recursive: true });
  assert.ok((await steward(world.home.dir, 'restore', backup)).ok);
  await world.start();
  await world.sees('from before a backup was restored');
  assert.equal(invoice.ran.length, 1);

  world.script({ text: 'Billed again, as asked.' });
  world.slack.say(OPERATOR, ACME, approve);
  await world.sees('Billed again');
  assert.equal(invoice.ran.length, 2);
});

test('an emptied or missing database stops its client until it is back, and no backup of the whole is lost', async (t) => {
  const world = await createWorld(t, { settings: { backups: { every_hours: 1, keep: 1 } } });
  const { home, slack } = world;
  const nextBackup = async () => {
    const before = world.log.split('backed up').length;
    world.clock.advance(HOUR);
    await until('a backup', () => world.log.split('backed up').length > before);
    return fs.readdirSync(home.path('backups')).map((name) => name.includes('partial'));
  };
  await world.ask('the launch is in March');
  await world.ask('hello', { channel: GLOBEX });
  await nextBackup();
  await world.stop();
  fs.renameSync(home.path(DATABASE), home.path('elsewhere.db'));
  fs.truncateSync(home.path('clients/globex/client.db'));

  await world.start();
  for (const channel of [ACME, GLOBEX]) slack.mention(STAFF, channel, 'anyone there?');
  for (const id of ['acme', 'globex']) assert.equal((await world.sees(`--client ${id}`)).channel, 'D0OPERATOR');
  await nextBackup();
  assert.deepEqual(await nextBackup(), [false, true]);
  assert.equal(world.requests().length, 2);

  fs.renameSync(home.path('elsewhere.db'), home.path(DATABASE));
  for (const name of ['client.db', 'client.db.lost']) fs.rmSync(home.path(`clients/globex/${name}`));
  world.clock.advance(2000);
  await until('both answers', () => world.shown('OK').length === 2);
});

test('an emptied steward.db stops the start, is told once, and is restored alone', async (t) => {
  const world = await createWorld(t);
  const { home, env } = world;
  const backup = scratch().path('home.tar.gz');
  await backUp(home.dir, backup, world.clock.now(), backupMessages.en);
  const { thread } = await world.ask('the launch is in March');
  await world.stop();
  fs.truncateSync(home.path('steward.db'));
  for (const _ of [1, 2]) {
    const start = promisify(execFile)(process.execPath, [main, 'start'], { env: { ...env, STEWARD_HOME: home.dir } });
    await assert.rejects(start, /steward restore FILE/);
  }
  assert.deepEqual(
    world.shown('steward.db is damaged').map(({ channel }) => channel),
    ['D0OPERATOR'],
  );
  assert.match((await steward(home.dir, 'restore', backup)).said, /Restored steward.db/);
  await world.start();
  assert.match(textIn((await world.ask('when?', { thread })).request), /launch is in March/);
  assert.equal(world.requests().length, 2);
});
