import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { answerRequest } from '../../src/cli/owner.ts';
import { checkShards } from '../../src/cluster/doctor.ts';
import { setState } from '../../src/core/store/state.ts';
import { MINUTE } from '../../src/core/util/clock.ts';
import { eraseClient } from '../../src/features/retention/erase-client.ts';
import { holding } from '../features/backup/support.ts';
import { unusedPort } from '../support/http.ts';
import { redisSkip as skip } from '../support/redis.ts';
import { scratch } from '../support/scratch.ts';
import { until } from '../support/wait.ts';
import { ACME, LEAD, OPERATOR, resultsIn, STAFF, TG } from '../support/world.ts';
import { createCluster } from './cluster.ts';

function rowsIn(file, query) {
  const sqlite = new Sqlite(file, { readonly: true });
  try {
    return sqlite.prepare(query).pluck().all();
  } finally {
    sqlite.close();
  }
}

async function approved(world, call, name = call[0]) {
  world.script({ calls: [call] }, { text: `Did ${name}.` });
  world.slack.mention(STAFF, ACME, 'set it up');
  world.slack.press(LEAD, await world.card(name), 'Approve');
  await world.sees(`Did ${name}.`);
}

test('webhooks, schedules, reactions, edits and a Telegram question reach a worker, and erasure does too', {
  skip,
}, async (t) => {
  const port = await unusedPort();
  const { world, worker, move } = await createCluster(t, {
    env: { STEWARD_PORT: String(port), STEWARD_METRICS_TOKEN: 'metrics-token' },
    settings: { budget: { daily_usd: 50 } },
    files: { 'clients/acme/workspace/old.txt': 'old' },
  });
  const { slack, telegram } = world;
  const { registry } = world.bot.owner;
  const east = worker('east');
  const input = { name: 'Triage', prompt: 'Triage the event.', sender: 'github', events: ['push'] };
  await approved(world, ['use_tool', { name: 'create_webhook', input }], 'create_webhook');
  const [id] = rowsIn(world.home.path('clients/acme/client.db'), 'SELECT id FROM schedules');
  const printed: any = await answerRequest(world.bot.owner, 'schedules', { client: 'acme', args: `secret ${id}` });
  const deliver = async (body) => {
    const signature = createHmac('sha256', /whsec_\S+/.exec(printed)[0])
      .update(body)
      .digest('hex');
    const headers = {
      'x-github-event': 'push',
      'x-github-delivery': body,
      'x-hub-signature-256': `sha256=${signature}`,
    };
    const url = `http://127.0.0.1:${port}${/\/hooks\/\S+/.exec(printed)[0]}`;
    return (await fetch(url, { method: 'POST', body, headers })).status;
  };
  const accepted = (body) =>
    until('the webhook to be taken', async () => {
      const status = await deliver(body);
      assert.ok([200, 202, 503].includes(status), `a sender does not try again after ${status}`);
      return status !== 503;
    });

  await move('acme', 'east');
  world.script({ text: 'Triaged one.' });
  await accepted('{"n":1}');
  const reply = await world.sees('Triaged one.');
  assert.equal(await deliver('{"n":1}'), 200);

  const inEast = (query) => rowsIn(east.home.path('clients/acme/client.db'), query);
  const answer = (await world.ask('hello')).reply;
  await until('the answer to be on record', () => !inEast('SELECT 1 FROM outbox WHERE due_at IS NOT NULL').length);
  slack.react(STAFF, answer, '+1');
  await until('the thumb', () => inEast('SELECT 1 FROM feedback').length === 1);
  slack.edit(slack.say(STAFF, ACME, 'a tpyo'), 'a typo');
  await until('the edit', () => `${inEast("SELECT text FROM history WHERE text LIKE 'a t%'")}` === 'a typo');
  // One that comes during a move waits for its end.
  registry.placement.setMove('acme', 'released');
  slack.react(LEAD, answer, '+1');
  await until('the thumb to wait', () => registry.placement.hasUnsent);
  registry.placement.setMove('acme', undefined);
  await until('the second thumb', () => inEast('SELECT 1 FROM feedback').length === 2);

  world.script({ calls: [['delete_file', { path: 'old.txt' }]] }, { text: 'Left it.' });
  telegram.mention(TG.member, TG.group, 'tidy up');
  const card = await world.card('old.txt');
  const stored = "SELECT 1 FROM state WHERE key = 'telegram:questions'";
  await until('the question to be known', () => rowsIn(world.home.path('steward.db'), stored).length);
  const before = telegram.messages.length;
  telegram.press(TG.approver, card, 'Reject with reason');
  const question = await until('the question', () => telegram.messages[before]);
  assert.match(question.text, /\?/);
  await world.settle();
  telegram.reply(TG.approver, question, 'Still needed');
  await world.sees('Left it.');
  assert.match(resultsIn(world.requests().at(-1))[0].text, /Still needed/);

  await approved(world, ['create_schedule', { name: 'standup', prompt: 'List the work.', cron: '0 9 1 1 *' }]);
  world.script({ text: 'The work is listed.' });
  slack.mention(LEAD, ACME, '!schedules run standup');
  assert.equal((await world.sees('The work is listed.')).channel, reply.channel);

  const atGateway = (query) => rowsIn(world.home.path('steward.db'), query);
  const calls = () => atGateway('SELECT total(calls) FROM spend')[0];
  await until('the account', () => calls() === world.model.requests.length);
  const headers = { authorization: 'Bearer metrics-token' };
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`, { headers })).text();
  assert.deepEqual(metrics.match(/^steward_spend_today_usd\S+/gm), ['steward_spend_today_usd{client="acme"}']);
  assert.deepEqual(
    checkShards(world.home.dir, registry.settings).map(({ subject, detail }) => `${subject}: ${detail}`),
    ['Clients on the shard east: acme', 'Clients at the gateway: globex'],
  );

  await move('acme');
  const spent = () => atGateway("SELECT round(total(usd), 9) FROM spend WHERE client NOT LIKE '/%'")[0];
  await world.settle();
  const total = spent();
  await eraseClient(registry, 'acme', true);
  await until('the worker to hear', () => !registry.placement.hasUnsent);
  assert.deepEqual(rowsIn(east.home.path('steward.db'), 'SELECT client FROM spend'), []);
  assert.deepEqual(atGateway("SELECT client FROM spend WHERE client LIKE '%acme%'"), []);
  assert.equal(spent(), total);
  assert.deepEqual(holding(east.home.path('clients'), /acme/i), []);
});

test('a move that fails or is cut off leaves one copy, and a review channel decides across shards', {
  skip,
}, async (t) => {
  const { world, worker, move, assign, arrival } = await createCluster(t, {
    settings: { review_channel: 'slack:C0REVIEW' },
    files: { 'clients/acme/workspace/old.txt': 'old' },
  });
  const { slack } = world;
  const east = worker('east', scratch({ shard: 'east\n', 'skills/.keep': '', 'clients/acme/notes.txt': 'theirs' }));
  world.script({ calls: [['delete_file', { path: 'old.txt' }]] });
  slack.mention(STAFF, ACME, 'tidy up');
  await world.card('old.txt');
  const [card] = rowsIn(world.home.path('clients/acme/client.db'), 'SELECT id FROM approvals');

  assign('acme', 'east');
  assert.match((await world.sees('could not be moved')).text, /notes\.txt/);
  await world.ask('still there?');
  await until('the archives to go', () => !world.home.exists('.moving') && !east.home.exists('.moving'));
  assert.equal(east.home.read('clients/acme/notes.txt'), 'theirs');
  assert.equal(checkShards(world.home.dir, world.bot.owner.registry.settings).at(-1).level, 'warning');

  fs.rmSync(east.home.path('clients/acme/notes.txt'));
  world.clock.advance(MINUTE);
  await arrival('acme', 'east');
  world.script({ text: 'Tidied.' });
  slack.mention(OPERATOR, 'C0REVIEW', `!approve ${String(card).slice(0, 6)}`);
  await world.sees('Tidied.');
  assert.equal(east.home.exists('clients/acme/workspace/old.txt'), false);

  // What a kill of the gateway leaves between the switch and the clearing up.
  setState(world.bot.owner.registry.install, 'spare:acme', 'cut-off');
  await world.stop();
  world.home.write('clients/acme/voice.md', 'The old copy.');
  await world.start();
  assert.equal(world.home.exists('clients/acme/voice.md'), false);

  // The source dies while it packs the client, and is back before it is missed.
  const watching = until('the archive', () => east.home.exists('.moving')).then(east.kill);
  assign('acme', undefined);
  await watching;
  world.script({ text: 'Back again.' });
  slack.mention(STAFF, ACME, 'anyone?');
  east.start();
  await world.sees('Back again.');
  world.clock.advance(MINUTE);
  await move('acme');
  await until('the old copy to go', () => !east.home.exists('clients/acme/client.db'));
  assert.equal(world.home.read('clients/acme/voice.md'), 'Acme is calm and exact.\n');
  assert.equal(world.shown('Back again.').length, 1);
});
