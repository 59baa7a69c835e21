import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { spoilHeader } from '../faults/spoil.ts';
import { cli } from '../features/backup/support.ts';
import { reply } from '../features/memory/chat.ts';
import { redisSkip as skip } from '../support/redis.ts';
import { scratch } from '../support/scratch.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, STAFF, textIn } from '../support/world.ts';
import { createCluster } from './cluster.ts';

test('damage on a worker stops one client, its repair repeats nothing, and a move keeps the damaged file', {
  skip,
}, async (t) => {
  const { world, worker, move } = await createCluster(t, { settings: { review_channel: 'slack:C0REVIEW' } });
  const east = worker('east');
  for (const id of ['acme', 'globex']) await move(id, 'east');
  const backup = scratch().path('east.tar.gz');
  await world.ask('before the backup');
  assert.equal((await cli(east.home.dir, 'backup', backup)).status, 0);
  const { message: answered } = await world.ask('after the backup');
  await world.settle();
  await east.kill();
  spoilHeader(east.home.path('clients/acme/client.db'));
  east.start();
  await world.sees('is damaged');

  assert.match(await reply(world, '!approvals', 'C0REVIEW', OPERATOR), /Nothing is waiting/);
  await world.ask('hello', { channel: GLOBEX });
  assert.doesNotMatch(east.log, /The gateway: Cannot open/);

  const restored = await cli(east.home.dir, 'restore', backup, '--client', 'acme');
  assert.equal(restored.status, 0, restored.stderr);
  world.slack.redeliver(answered);
  await world.ask('and now?');
  await world.settle();
  assert.equal(world.requests().filter((body) => textIn(body).includes('after the backup')).length, 1);

  const kept = fs.readdirSync(east.home.path('clients/acme/backups'));
  assert.match(kept.join(), /damaged-\d+\.db/);
  await move('acme');
  assert.deepEqual(fs.readdirSync(world.home.path('clients/acme/backups')), kept);
});

test("a damaged stand-in at the gateway is replaced, and its client's messages arrive", { skip }, async (t) => {
  const { world, worker, move } = await createCluster(t);
  worker('east');
  await move('acme', 'east');
  await world.ask('hello');
  await world.stop();
  spoilHeader(world.home.path('stand-ins/acme/client.db'));
  await world.start();

  await world.ask('still there?');
  assert.match(world.log, /a damaged stand-in was replaced/);
  assert.deepEqual(world.shown('is damaged'), []);
});

test('a worker that could not send replies is given no client, and the operator hears why', { skip }, async (t) => {
  const { world, worker, assign, arrival } = await createCluster(t);
  const east = worker('east', scratch(), { SLACK_BOT_TOKEN: '', SLACK_APP_TOKEN: '' });
  assign('acme', 'east');
  const notice = await world.sees('SLACK_*');
  assert.equal(notice.channel, 'D0OPERATOR');
  await world.ask('hello', { channel: ACME });
  assert.ok(world.client());

  await east.kill();
  worker('east', east.home);
  await arrival('acme', 'east');
  await world.ask('hello again');
  assert.equal(world.shown('SLACK_*').length, 1);
});

test('a client that is renamed at the gateway keeps its data and its card on its worker', { skip }, async (t) => {
  const { world, worker, move } = await createCluster(t, { files: { 'clients/acme/workspace/old.txt': 'old' } });
  const east = worker('east');
  await move('acme', 'east');
  world.script({ calls: [['delete_file', { path: 'old.txt' }]] }, { text: 'Tidied.' });
  world.slack.mention(STAFF, ACME, 'tidy up');
  const card = await world.card('old.txt');
  fs.renameSync(world.home.path('clients/acme'), world.home.path('clients/apex'));
  world.slack.press(LEAD, card, 'Approve');
  await world.sees('Tidied.');
  assert.ok(east.home.exists('clients/apex/voice.md') && !east.home.exists('clients/acme'));
  await move('apex');
  assert.ok(world.home.exists('clients/apex/voice.md') && !world.home.exists('clients/apex/workspace/old.txt'));
});
