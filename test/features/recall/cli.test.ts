import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { SqliteStore } from '../../../src/core/store/database.ts';
import { addHistory } from '../../../src/core/store/history.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { steward } from '../../support/cli.ts';

const CHATS = [
  '{"id":"m1","thread":"a","at":"2023-05-08 13:56","speaker":"lead","text":"The invoice is \\u202edue"}',
  '{"id":"m2","thread":"b","at":"01/02/2024","speaker":"lead","text":"发布会改到六月"}',
  'not json',
].join('\n');

async function setUp(t) {
  const cli = await steward(t, {
    'clients/acme/client.yaml': 'timezone: Asia/Shanghai\n',
    'clients/other/client.yaml': '',
    'chats.jsonl': CHATS,
  });
  cli.env.STEWARD_EMBEDDINGS = 'off';
  const file = path.join(cli.home.dir, 'chats.jsonl');
  const recall = async (client: string, queries: string) => {
    const { status, stdout, stderr } = await cli.run(['recall', '--client', client, '--json'], queries);
    assert.equal(status, 0, stderr);
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  };
  return { ...cli, file, recall };
}

test('with no bot, an import is recalled in its own client, and DMs are not', async (t) => {
  const { run, recall, file, home } = await setUp(t);
  const first = await run(['history', 'import', file, '--client', 'acme']);
  assert.deepEqual([first.status, first.stdout], [0, '1 added, 0 already there, 2 skipped.\n']);
  assert.match(first.stderr, /line 2: "01\/02\/2024".*--date-order.*\n.*line 3: it is not a JSON object/);

  const db = path.join(home.dir, 'clients/acme/client.db');
  const store = new SqliteStore({ id: 'acme', file: db, clock: systemClock, afterCommit() {} });
  addHistory(
    store,
    { channel: 'slack:D1', audience: 'private:slack:U1' },
    { kind: 'asked', speaker: 'U1', text: 'my invoice' },
  );
  store.close();

  const hit = {
    id: 'm1',
    text: 'The invoice is \u202edue',
    speaker: 'lead',
    at: '2023-05-08T05:56:00.000Z',
    thread: 'a',
  };
  assert.deepEqual(await recall('acme', 'invoice\n\n"zebra" AND (\n'), [
    [{ ...hit, channel: 'import', kind: 'imported', link: null }],
    [],
    [],
  ]);
  assert.deepEqual(await recall('other', 'invoice'), [[]]);
});

test('both commands work through a running bot', async (t) => {
  const { run, recall, start } = await setUp(t);
  await start();
  const twice = `${CHATS}\n${CHATS}`;
  const { stdout } = await run(['history', 'import', '-', '--client', 'acme', '--date-order', 'dmy'], twice);
  assert.equal(stdout, '2 added, 2 already there, 2 skipped.\n');
  const [[[hit]], readable] = await Promise.all([
    recall('acme', '发布会'),
    run(['recall', '--client', 'acme', 'the', 'invoice']),
  ]);
  assert.deepEqual([hit.id, hit.at], ['m2', '2024-01-31T16:00:00.000Z']);
  assert.equal(readable.stdout, '2023-05-08 13:56 lead: The invoice is due (import a #m1)\n');
});

test('mistakes are named', async (t) => {
  const { run, file } = await setUp(t);
  const mistakes = [
    [['recall', 'invoice'], 2, /--client ID is missing/],
    [['recall', '--client', 'nobody'], 1, /no client "nobody"/],
    [['recall', '--client', 'acme', '--limit', '0'], 1, /--limit cannot be "0"/],
    [['history', 'import', 'absent.jsonl', '--client', 'acme'], 1, /no file "absent.jsonl"/],
    [['history', 'import', file, '--client', 'acme', '--timezone', 'CST'], 1, /"CST" is not a time zone/],
    [['history', 'import', '-', '--client', 'acme'], 1, /No message could be read/],
  ] as const;
  for (const [args, status, message] of mistakes) {
    const result = await run([...args], 'not json');
    assert.match(result.stderr, message);
    assert.equal(result.status, status);
  }
});
