// The fixtures come from real writers: see fixtures/make.py.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import sharp from 'sharp';
import { surplusImages } from '../../../src/core/agent/images.ts';
import { readCsv } from '../../../src/features/documents/csv.ts';
import { scaleImage } from '../../../src/features/documents/image.ts';
import { readOffice } from '../../../src/features/documents/office.ts';
import { readPdf } from '../../../src/features/documents/pdf.ts';
import { imageForModel, readDocument } from '../../../src/features/documents/read.ts';
import { safeName } from '../../../src/features/files/inbox.ts';

const fixture = (name) => fs.readFileSync(new URL(`fixtures/${name}`, import.meta.url));

test('a PDF is read by page, with a Chinese font that is not embedded, whatever its name', async () => {
  assert.match(
    await readDocument(fixture('brief.pdf'), 'notes.txt'),
    /^## Page 1\nLaunch is on 3 March\.\n\n## Page 2\n预算为十二万元\n\n## Page 3\n\[No text on this page/,
  );
});

test('a Word file keeps headings, lists, tables, comments and footers', async () => {
  const text = await readOffice(fixture('brief.docx'));
  assert.match(text, /^# 品牌简报\nTom & Jerry\[comment 0\]\n## Steps\n- Calm\n1\. Draft\n2\. Review\n/);
  assert.ok(text.includes('| Item | Qty | Price |\n| --- | --- | --- |\n| A\\|B |  | 5 |\n| Total |  | 5 |'));
  assert.match(text, /\[comment 0 Editor\] Too informal\n\n\[footer\] Confidential/);
});

test('every sheet of a workbook is read as people see it', async () => {
  assert.deepEqual((await readDocument(fixture('budget.xlsx'), 'budget.xls')).split('\n'), [
    '## Sheet: 预算',
    'Date,Share,Cost,Double,Account',
    '2026-03-01,12.5%,"¥1,234.50",2469,123456789012',
    '[Row 5:]',
    '2026年3月2日,,TRUE',
    '',
    '## Sheet: Old (hidden)',
    '0.3',
  ]);
  assert.match(await readOffice(fixture('mac.xlsx')), /2026-03-01,=1\+1 \(not calculated\)/);
});

test('slides come in the order shown, with notes and the numbers of charts', async () => {
  assert.equal(
    await readOffice(fixture('deck.pptx')),
    '## Slide 1\n### 开场\nNotes: Greet everyone\n\n## Slide 2\n### Results\n[Chart]\n,Q1,Q2\nSales,3,4',
  );
});

test('a table reads the same in the encodings and separators that people save', () => {
  const rows = (bytes) => readCsv(Buffer.from(bytes)).replace(/^\[The file separates.*\n/, '');
  const tabs = 'name\tcost\r\n张三\t1,5\r\n';
  for (const bytes of [
    '\uFEFFname,cost\r\n张三,"1,5"\r\n',
    'name;cost\r张三;1,5',
    'sep=|\nname|cost\n"张三"|1,5\n',
    Buffer.from(`\uFEFF${tabs}`, 'utf16le'),
    Buffer.from(tabs, 'utf16le'),
    Buffer.from(tabs, 'utf16le').swap16(),
    Buffer.from('name;cost\n\xd5\xc5\xc8\xfd;1,5\n', 'latin1'),
  ]) {
    assert.equal(rows(bytes), 'name,cost\n张三,"1,5"\n');
  }
  assert.equal(rows(Buffer.from('Caf\xe9;5 \x80\n', 'latin1')), 'Café,5 €\n');
  assert.equal(rows('Costs, March\n\na;b\n"x;\n""y""";5" disk\n'), '"Costs, March"\n\na,b\n"x;\n""y""","5"" disk"\n');
  assert.equal(rows(`a\0,b\n${'c,d\n'.repeat(20)}`).slice(0, 4), 'a,b\n');
  assert.equal(rows('a,"never closed\nb,c\n'), 'a,"never closed\nb,c\n');
});

test('what cannot be read says why and what to do', async () => {
  await assert.rejects(readPdf(fixture('scan.pdf')), /scan.*pictures/);
  await assert.rejects(readPdf(fixture('locked.pdf')), /password/);
  await assert.rejects(readPdf(fixture('brief.pdf').subarray(0, 200)), /damaged/);
  await assert.rejects(readOffice(fixture('bomb.xlsx')), /unpacks to far more/);
  for (const [bytes, message] of [
    [fixture('locked.xlsx'), /password/],
    [fixture('old.xls'), /old Office format.*\.xlsx/],
    [fixture('brief.docx').subarray(0, 5000), /damaged/],
    [Buffer.from([1, 0, 2]), /binary/],
    [Buffer.alloc(0), /empty/],
  ]) {
    await assert.rejects(readDocument(bytes, 'file'), { name: 'UserError', message });
  }
});

test('reading ends when it is stopped', async () => {
  const stop = new AbortController();
  const reading = readDocument(fixture('brief.pdf'), 'brief.pdf', stop.signal);
  setImmediate(() => stop.abort());
  await assert.rejects(reading, { name: 'AbortError' });
});

test('a small picture is left alone, and a large one is turned upright and scaled down', async () => {
  const png = fixture('red.png');
  assert.deepEqual(await scaleImage(png), { mediaType: 'image/png', base64: png.toString('base64') });
  const noise = sharp(randomBytes(2400 * 1200), { raw: { width: 2400, height: 1200, channels: 1 } });
  const { mediaType, base64 } = await scaleImage(await noise.withMetadata({ orientation: 6 }).jpeg().toBuffer());
  const { width, height } = await sharp(Buffer.from(base64, 'base64')).metadata();
  assert.equal(mediaType, 'image/jpeg');
  assert.ok(width < height && height <= 2000 && base64.length <= 1e6);
  await assert.rejects(imageForModel(png.subarray(0, 60)), /damaged/);
  await assert.rejects(imageForModel(Buffer.from('<svg/>')), /JPEG, PNG/);
});

test('the oldest images go in batches, and unseen ones last', () => {
  const sent = (count) => ({
    role: 'user',
    parts: [{ type: 'text', text: '', images: Array.from({ length: count }, () => ({ base64: 'x' })) }],
  });
  const surplus = (seen, unseen) => surplusImages([sent(seen), { role: 'assistant', parts: [] }, sent(unseen)]).length;
  assert.deepEqual([surplus(19, 1), surplus(20, 1), surplus(10, 15), surplus(2, 25)], [0, 11, 10, 7]);
});

test('a name keeps its letters and loses what could act', () => {
  const safe = (name) => Object.values(safeName(name)).join('');
  assert.deepEqual(['../../报价 单.pdf', 'C:\\x\\-rf $(a).txt', '..', '.bashrc', 'nul.txt'].map(safe), [
    '报价_单.pdf',
    'rf_a.txt',
    'file',
    'file.bashrc',
    'nul_.txt',
  ]);
  assert.ok(Buffer.byteLength(safe(`${'𠀀'.repeat(300)}.docx`)) < 245);
});
