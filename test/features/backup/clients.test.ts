import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { answerRequest } from '../../../src/cli/owner.ts';
import { pauses } from '../../../src/core/budget/pause.ts';
import { truncateWal } from '../../../src/core/store/database.ts';
import { getState } from '../../../src/core/store/state.ts';
import { DAY, MINUTE } from '../../../src/core/util/clock.ts';
import { withUnpacked } from '../../../src/features/backup/import-client.ts';
import { importMessages } from '../../../src/features/import/history/store.ts';
import { saveCase } from '../../../src/features/learning/cases/files.ts';
import { retain } from '../../../src/features/retention/retain.ts';
import { running } from '../../support/processes.ts';
import { scratch } from '../../support/scratch.ts';
import { never, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, LEAD, resultsIn, STAFF, TG, textIn } from '../../support/world.ts';
import { planner } from '../schedules/planner.ts';
import { cli, holding, treeOf } from './support.ts';

test('a client is exported, erased in mid-work and imported again, with and without a bot', async (t) => {
  const slow = recording('slow', { run: () => never });
  const world = await createWorld(t, { tools: [slow], files: { 'clients/acme/.env': 'TOKEN=hush-hush' } });
  const { home, slack } = world;
  const { owner } = world.bot;
  const file = scratch().path('acme.tar.gz');
  await world.ask('The venue is the Zeppelin hall');
  await world.ask('in private', { channel: LEAD });
  await world.ask('ours stays', { channel: GLOBEX });
  assert.equal((await cli(home.dir, 'client', 'export', 'Acme', file)).status, 0);
  const install = owner.registry.install.db.$client;
  fs.mkdirSync(home.path('backups'));
  install.prepare('VACUUM INTO ?').run(home.path('backups/before-migration-0001.db'));
  const spent = () => install.prepare('SELECT round(total(usd), 9) FROM spend').pluck().get();
  world.script({ calls: [['slow', {}]] });
  slack.mention(STAFF, ACME, 'work');
  await until('the tool to start', () => slow.ran.length);
  const before = spent();

  const remains = await answerRequest(owner, 'eraseClient', { id: 'acme' });
  assert.match(`${remains}`, /backups and exports/);
  assert.equal(spent(), before);
  await world.ask('still here?', { channel: GLOBEX });
  assert.deepEqual(fs.readdirSync(home.path('clients')), ['globex']);
  await world.stop();
  assert.deepEqual(holding(home.dir, /acme|zeppelin/i), []);
  assert.ok(holding(home.dir, /ours stays/).length);

  await world.start();
  const adopt = (unpacked) => answerRequest(world.bot.owner, 'importClient', unpacked);
  const here = { home: home.dir, clock: world.clock, language: 'en' } as const;
  assert.deepEqual(await withUnpacked(here, file, adopt), []);
  await assert.rejects(withUnpacked(here, file, adopt), /exists already/);
  assert.ok(!home.exists('clients/acme/.env'));
  const { request } = await world.ask('where?', { steps: [{ calls: [['recall', { query: 'venue' }]] }] });
  assert.match(resultsIn(request)[0].text, /Zeppelin/);

  const other = scratch({ 'clients/old/client.yaml': `channels: [slack:${ACME}]` });
  const imported = await cli(other.dir, 'client', 'import', file);
  assert.match(imported.stderr, /Imported the client acme.*also claimed.*stays with old/s);
  assert.match((await cli(other.dir, 'client', 'erase', 'acme')).stderr, /add --yes/);
  assert.ok(other.exists('clients/acme/client.db'));
  assert.match((await cli(other.dir, 'client', 'erase', 'acme', '--yes')).stderr, /What remains/);
  assert.deepEqual(holding(other.path('clients'), /zeppelin/i), []);
  assert.deepEqual(fs.readdirSync(other.path('clients')), ['old']);
});

test('retention drops what is old by night, and spares open work, memory and other clients', async (t) => {
  const invoice = recording('send_invoice', { policy: 'ask' });
  const inboxes = ['workspace/inbox', 'workspace/shared/inbox', 'private/slack-U1/inbox'];
  const files = [...inboxes.map((one) => `${one}/old.txt`), 'workspace/inbox/needed.txt', 'workspace/report.md'];
  const { world, slack, command } = await planner(t, {
    tools: [invoice],
    acme: { retention: { days: 3 }, approvals: { expire_days: 30 } },
    files: {
      ...Object.fromEntries(files.map((name) => [`clients/acme/${name}`, 'text'])),
      'clients/acme/cases/brief/mine.yaml': 'request: by a person',
    },
  });
  const rows = (table, id = 'acme') => world.client(id).db.$client.prepare(`SELECT * FROM ${table}`).all();
  const inChat = async (text) => {
    world.script({ text: `Re: ${text}` });
    world.telegram.dm(TG.member, text);
    await world.sees(`Re: ${text}`);
  };
  const { install } = world.bot.owner.registry;
  const passNight = async (days) => {
    const last = getState(install, 'retained:acme');
    world.clock.advance(days * DAY + MINUTE);
    await until('the night', () => getState(install, 'retained:acme') !== last);
    await until('its work', () => !rows('timers').some(({ key }) => /^(retain|purge):/.test(key)));
  };
  await command('remember The launch colour is teal');
  await world.ask('zeppelin', { steps: [{ calls: [['read_file', { path: 'report.md' }]] }] });
  await world.ask('zeppelin', { channel: GLOBEX });
  await inChat('zeppelin');
  saveCase(world.client(), 'brief', { request: 'zeppelin', criteria: ['flies'] } as any);
  world.script({ calls: [['send_invoice', {}]] });
  slack.mention(STAFF, ACME, 'bill them from needed.txt');
  const card = await world.card('send_invoice');
  await passNight(0);
  await passNight(1);
  assert.match(JSON.stringify(rows('history')), /zeppelin/);
  await inChat('yesterday');
  await passNight(2);
  await inChat('today');
  await passNight(1.1);

  assert.match(JSON.stringify(rows('messages')), /Re: today/);
  assert.equal(rows('runs').length, 2);
  assert.deepEqual(rows('tool_trace'), []);
  assert.ok(rows('usage').length >= 6);
  assert.match(JSON.stringify(rows('history', 'globex')), /zeppelin/);
  assert.match(JSON.stringify(rows('history')), /bill them/);
  const left = Object.keys(treeOf(world.home.path('clients/acme/workspace'))).filter((name) => !name.endsWith('/'));
  assert.deepEqual(left.sort(), ['inbox/needed.txt', 'report.md']);
  assert.ok(!world.home.exists('clients/acme/private/slack-U1/inbox/old.txt'));
  assert.deepEqual(fs.readdirSync(world.home.path('clients/acme/cases/brief')), ['mine.yaml']);
  assert.match(world.home.read('clients/acme/memory/MEMORY.md'), /teal/);

  world.script({ text: 'Billed.' });
  slack.press(LEAD, card, 'Approve');
  await world.sees('Billed.');
  assert.match(textIn(world.requests().at(-1)), /bill them/);
  await inChat('still there?');
  await world.stop();
  assert.deepEqual(holding(world.home.path('clients/acme'), /zeppelin/), []);
});

test("erasing a client ends its MCP server and its pause, and no other's", async (t) => {
  const server = { command: process.execPath, args: [path.resolve('test/fakes/mcp-stdio.mjs')] };
  const world = await createWorld(t, { settings: { mcp: { crm: server } } });
  const { owner } = world.bot;
  const pids: any = {};
  for (const client of ['acme', 'globex']) {
    await owner.contextFor(world.client(client)).toolbox.all(world.client(client));
    pids[client] = /start (\S+)/.exec(world.home.read(`clients/${client}/mcp/crm/record`))[1];
    await answerRequest(owner, 'pause', { client, paused: true });
  }
  await answerRequest(owner, 'eraseClient', { id: 'acme' });
  assert.deepEqual([running(pids.acme), running(pids.globex)], [false, true]);
  assert.deepEqual([...pauses(owner.registry.install).keys()], ['globex']);
  await world.stop();
  assert.deepEqual(holding(world.home.dir, /acme/i), []);
});

test('a long history expires in steps, and a night that was cut off leaves no word in the index', async (t) => {
  const world = await createWorld(t, { acme: { retention: { history_days: 30 } } });
  const [client, { search }] = [world.client(), world.bot.owner];
  const messages = Array.from({ length: 4000 }, (_, n) => ({
    id: `${n}`,
    thread: 'old',
    at: world.clock.now() - (n % 2 ? 40 : 1) * DAY,
    speaker: 'someone',
    text: Array.from({ length: 20 }, (_, word) => `${n % 2 ? 'zeppelin' : 'kept'}${n}x${word}`).join(' '),
    link: null,
  }));
  importMessages(client, 'team', messages);
  await search.catchUp(client);
  const count = (rows) => client.db.$client.prepare(`SELECT count(*) FROM ${rows}`).pluck().get();
  const shutdown = new AbortController();
  const night = retain(client, search, shutdown.signal);
  while (count('history') > 2000) await new Promise(setImmediate);
  shutdown.abort();
  await night;
  await retain(client, search, new AbortController().signal);

  client.db.$client.exec("INSERT INTO search_terms (search_terms) VALUES ('integrity-check')");
  assert.equal(count('search_terms'), 2000);
  assert.equal(count("search_terms_config WHERE k = 'secure-delete' AND v = 1"), 1);
  truncateWal(client);
  await world.stop();
  assert.deepEqual(holding(world.home.path('clients/acme'), /zeppelin/), []);
});
