import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import iconv from 'iconv-lite';
import { decodeStream, decodeText } from '../../../src/core/util/encoding.ts';

const SAMPLES = {
  'utf-8': ['', 'a', 'é', '👍', '客户', 'a\0b', '客户\0 x'],
  gbk: [
    `id,paid\n${Array.from({ length: 200 }, (_, id) => `${id},${id % 3 ? '是' : '否'}\n`).join('')}`,
    '姓名,金额\r\n张三,100\r\n李四,200\r\n',
    'date,campaign,clicks\r\n2024-05-01,春季促销,310\r\n2024-05-02,品牌词,120\r\n',
    `${'a,b\n'.repeat(200_000)}客户,城市\n王小明,杭州\n`,
  ],
  big5: ['姓名,金額\r\n張三,100\r\n李四,200\r\n'],
  shift_jis: ['名前,金額\r\n田中,100\r\n鈴木,200\r\n'],
  'windows-1251': ['Имя;Сумма\r\nИван;100\r\nОльга;250\r\n'],
  'windows-1252': ['He said “hello” – it’s fine.', 'José,São Paulo\r\nMüller,Köln\r\n', 'logo,€500\r\n'],
};

async function streamed(bytes, chunkSize, blockSize) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  let text = '';
  for await (const part of decodeStream(Readable.from(chunks), blockSize)) text += part;
  return text;
}

test('text is read in the encodings that people save', () => {
  for (const [encoding, texts] of Object.entries(SAMPLES))
    for (const text of texts) assert.ok(decodeText(iconv.encode(text, encoding)) === text, text.slice(0, 40));
});

test('a byte order mark wins, and is dropped', () => {
  for (const encoding of ['utf-8', 'utf-16le', 'utf-16be'])
    assert.equal(decodeText(iconv.encode('\ufeff你好 👍', encoding), 'big5'), '你好 👍');
});

test('a stray byte in UTF-8 costs one character', () => {
  for (const text of ['客户', 'Café', 'ok 👍', 'Привет', `${'plain\n'.repeat(50_000)}客户`])
    for (const stray of [0xff, 0x92, 0xe9, 0xa0]) {
      const bytes = Buffer.concat([Buffer.from(text), Buffer.of(stray), Buffer.from(' x')]);
      assert.ok(decodeText(bytes) === `${text}\ufffd x`, `${text.slice(0, 9)} with ${stray}`);
    }
});

test('a declared charset wins, unless it is unknown or the bytes are plainly UTF-8', () => {
  assert.equal(decodeText(iconv.encode('Łódź', 'iso-8859-2'), 'ISO-8859-2'), 'Łódź');
  assert.equal(decodeText(Buffer.from('\x1b$BF|K\\\x1b(B'), 'ISO-2022-JP'), '日本');
  assert.equal(decodeText(iconv.encode('客户 👍', 'gb18030'), 'GBK'), '客户 👍');
  assert.equal(decodeText(Buffer.from('客户'), 'windows-1252'), '客户');
  assert.equal(decodeText(iconv.encode('你好', 'gbk'), 'nonsense'), '你好');
});

test('a stream reads the same wherever it is cut', async () => {
  const text = '客户,城市\n王小明,杭州 👍\n'.repeat(500);
  for (const [encoding, mark] of [['utf-8'], ['gb18030'], ['utf-16le', '\ufeff'], ['utf-16be', '\ufeff'], ['utf-16le']])
    assert.ok((await streamed(iconv.encode((mark ?? '') + text, encoding), 333, 1000)) === text, encoding);
});
