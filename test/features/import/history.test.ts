import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { history } from '../../../src/core/store/client-schema.ts';
import { SqliteStore } from '../../../src/core/store/database.ts';
import { publicId } from '../../../src/core/store/history.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { readMessages } from '../../../src/features/import/history/read-file.ts';
import { importMessages } from '../../../src/features/import/history/store.ts';
import { readTime } from '../../../src/features/import/history/time.ts';

const timezone = 'Asia/Shanghai';
const message = (fields = {}) => ({
  id: '1',
  thread: 'a',
  at: '2023-05-08 13:56',
  speaker: 'lead',
  text: 'ok',
  ...fields,
});
const lines = (...rows) => rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n');

async function read(file: string | Buffer, chunk = 7, zone = timezone) {
  const bytes = Buffer.from(file);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunk) }, (_, i) =>
    bytes.subarray(i * chunk, (i + 1) * chunk),
  );
  const all = [];
  for await (const one of readMessages(Readable.from(chunks), { timezone: zone })) all.push(one);
  return all;
}

test('the common spellings of a time are read', () => {
  const spellings = {
    '2023-05-08T13:56+08:00': [
      ...['2023-05-08T05:56:00Z', '2023-05-08T13:56:00.000+08:00', '2023-05-08T11:26+0530', '2023-05-08 13:56'],
      ...['2023-05-08 05:56:00 UTC', '2023-05-08 00:56:00-05', '20230508T055600Z', '20230508135600', '45054.5805556'],
      ...[
        '1683525360',
        '1683525360000',
        '1683525360.000100',
        'Mon, 08 May 2023 01:56:00 -0400',
        'Mon, 8 May 2023 01:56 EDT',
      ],
      ...[
        '8 May 2023 1:56 pm',
        '1:56 pm on 8 May, 2023',
        'May 8th, 2023 at 1:56\u202fPM',
        '08-May-23 13:56',
        '2023/5/8 13:56',
      ],
      ...['Mon May  8 13:56:00 CST 2023', 'Mon May 08 2023 13:56:00 GMT+0800 (中国标准时间)'],
      ...['2023年5月8日 下午1:56', '２０２３年５月８日 星期一 13时56分', '二〇二三年五月八日 13：56'],
    ],
    '2023-05-08T00:00+08:00': ['2023/5/8', '2023.05.08', '20230508', 'May 8, 2023 12:00 AM', '2023年5月7日 晚上12点'],
    '2023-05-25T12:30+08:00': ['25/05/2023 12:30 pm', '5/25/2023, 12:30', '5/25/23 12:30', '2023年5月25日中午12点半'],
  };
  for (const [iso, all] of Object.entries(spellings)) {
    for (const written of all) assert.equal(readTime(written, { timezone }), Date.parse(iso), written);
  }
  const london = (written) => new Date(readTime(written, { timezone: 'Europe/London' })).toISOString();
  assert.equal(london('2024-03-31 01:30'), '2024-03-31T01:30:00.000Z');
  assert.equal(london('2024-10-27 01:30'), '2024-10-27T00:30:00.000Z');
});

test('a time that is ambiguous or impossible is never guessed', () => {
  assert.equal(readTime('01/02/2024', { timezone }), 'ambiguousDate');
  assert.equal(readTime('01/02/2024', { timezone, dateOrder: 'dmy' }), Date.parse('2024-02-01T00:00+08:00'));
  assert.equal(readTime('01/02/2024', { timezone, dateOrder: 'mdy' }), Date.parse('2024-01-02T00:00+08:00'));
  assert.equal(readTime('25/02/2024', { timezone, dateOrder: 'mdy' }), 'badDate');
  assert.equal(readTime('2024-02-01 10:00 CST', { timezone: 'UTC' }), 'ambiguousZone');
  for (const written of ['room 5', '2023-02-30', '2023-05-08 25:00', 'May 8', '2023', '7', '2023-05-08 10:00 XYZ']) {
    assert.equal(readTime(written, { timezone }), 'badDate', written);
  }
});

test('a file reads the same however it was saved', async () => {
  const rows = [message({ text: '你好 "{[\\' }), message({ id: 2, link: 'https://example.com/2' })];
  const plain = lines(...rows);
  const expected = await read(plain);
  assert.deepEqual(expected[1], { ...rows[1], id: '2', at: Date.parse('2023-05-08T05:56Z') });
  const files = [
    `\ufeff\r\n${plain.replaceAll('\n', '\r\n\r\n')}\r\n`,
    plain.replaceAll('\n', '\r'),
    JSON.stringify(rows),
    lines('```json', '// exported today', plain.replace(/}$/, ',}'), '```'),
    plain.replace('你好', '\\u001b[32m你好\\u001b[0m\\u0000'),
    JSON.stringify(rows, null, 2),
    Buffer.from(`\ufeff${plain}`, 'utf16le'),
    Buffer.from(`\ufeff${plain}`, 'utf16le').swap16(),
    Buffer.from(plain.replace('你好', '\xc4\xe3\xba\xc3'), 'latin1'),
    plain.replaceAll('"at"', '"Timestamp"'),
  ];
  for (const file of files) assert.deepEqual(await read(file), expected);
});

test('a long file is streamed, and no character is cut in two', async () => {
  const said = '你好，发票已寄出。'.repeat(9);
  const row = iconv.encode(`${lines(message({ text: said }))},`, 'gbk');
  let served = 0;
  async function* endless() {
    for (; ; served++) yield row;
  }
  let count = 0;
  for await (const { text } of readMessages(endless(), { timezone })) {
    assert.equal(text, said);
    if (++count === 1500) break;
  }
  assert.ok(served < 2500);
});

test('each bad line is reported by number, and the rest is kept', async () => {
  const file = lines(
    ...[
      'Export',
      message(),
      '{"id": 3, "text": "cut',
      '{"id": 4,',
      message({ id: 5 }),
      '',
      '{id: 7}',
      message({ text: ' ' }),
    ],
    ...[
      message({ at: 'soon' }),
      message({ text: {} }),
      message({ at: null }),
      '{"text":',
      message({ id: 13 }),
      '{"id"',
    ],
  );
  assert.deepEqual(
    (await read(file)).map(({ id, line, fault }) => id ?? `${line} ${fault}`),
    '1 notObject,1,3 badJson,4 badJson,5,7 badJson,8 missing,9 badDate,10 notText,11 missing,12 badJson,13,14 badJson'.split(
      ',',
    ),
  );
  const damaged = Buffer.concat([Buffer.from(`${lines(message({ text: '你好' }))}\n{"text":"`), Buffer.from([0xe4])]);
  assert.equal((await read(damaged))[0].text, '你好');
});

test('a line cut anywhere costs no other line', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string(), fc.nat(), async (text, cut) => {
      const whole = lines(message({ text }));
      const all = await read(lines(message(), whole.slice(0, 1 + (cut % (whole.length - 1))), message({ id: 3 })));
      assert.deepEqual(
        all.map(({ id, line }) => id ?? line),
        ['1', 2, '3'],
      );
    }),
    { seed: 3 },
  );
});

test('a long numeric id keeps its digits', async () => {
  const [{ id }] = await read(lines(message()).replace('"1"', '1105134620118339604'));
  assert.equal(id, '1105134620118339604');
});

test('importing again adds nothing, and a reused id loses nothing', async () => {
  const store = new SqliteStore({ id: 'acme', file: ':memory:', clock: systemClock, afterCommit() {} });
  const save = async (file, zone = timezone, audience = 'team') =>
    importMessages(store, audience, await read(file, 99, zone));
  const first = lines(message(), message({ id: null, thread: null }), message({ id: null, thread: null }));
  const second = lines(message({ thread: 'b' }), message({ text: 'no \ud83d' }), message({ at: '2023-05-09 13:56' }));
  assert.deepEqual(await save(first), { added: 3, known: 0, reusedIds: 0, otherAudience: 0 });
  assert.deepEqual(await save(second), { added: 3, known: 0, reusedIds: 3, otherAudience: 0 });
  assert.deepEqual(await save(lines(second, first)), { added: 0, known: 6, reusedIds: 0, otherAudience: 0 });
  assert.deepEqual(await save(first, 'UTC', 'shared'), { added: 0, known: 3, reusedIds: 0, otherAudience: 3 });
  const rows = store.db.select().from(history).all();
  assert.equal(rows.filter((row) => publicId(row) === '1').length, 4);
  assert.deepEqual(
    [...new Set(rows.map(({ kind, channel, audience, untrusted }) => `${kind} ${channel} ${audience} ${untrusted}`))],
    ['imported import team true'],
  );
});
