import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { WrongSource } from '../../../src/core/chat/chat-export.ts';
import { exportReader } from '../../../src/features/import/kinds.ts';
import { readMarkdown } from '../../../src/features/import/markdown.ts';
import { openCandidates } from '../../../src/features/skills/staging.ts';
import { slackPlatform } from '../../../src/platforms/slack/platform.ts';
import { telegramPlatform } from '../../../src/platforms/telegram/platform.ts';
import { scratch } from '../../support/scratch.ts';
import { destination, holding, includesAll } from './rig.ts';

const readSlack = await exportReader(slackPlatform.chatExport);
const readTelegram = await exportReader(telegramPlatform.chatExport);

/** Deflated, and with names in UTF-8 that it does not declare. */
function zipOf(files: Record<string, string>) {
  const le = (bytes, ...values) =>
    Buffer.concat(values.map((value) => Buffer.from(new Uint32Array([value]).buffer, 0, bytes)));
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [file, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(file), zlib.deflateRawSync(text)];
    const sizes = le(4, zlib.crc32(text), data.length, Buffer.byteLength(text));
    const header = Buffer.concat([le(2, 20, 0, 8, 0, 33), sizes, le(2, name.length, 0)]);
    const place = [le(2, 0, 0, 0), le(4, 0, body.length)];
    directory = Buffer.concat([directory, le(4, 0x02014b50), le(2, 20), header, ...place, name]);
    body = Buffer.concat([body, le(4, 0x04034b50), header, name, data]);
  }
  const count = Object.keys(files).length;
  const end = [le(4, 0x06054b50), le(2, 0, 0, count, count), le(4, directory.length, body.length), le(2, 0)];
  return Buffer.concat([body, directory, ...end]);
}

const day = (text, ...more) => [{ type: 'message', user: 'U1', ts: '1700000000.000100', text }, ...more];
const SLACK = Object.fromEntries(
  Object.entries({
    'work/2023-11-14.json': day(
      '<@U1> see <https://a.example|the plan> in <#C0BOTH>: 1 &lt; 2 &amp;amp;',
      { subtype: 'channel_join', user: 'U1', ts: '1700000001.000100', text: 'joined' },
      { subtype: 'bot_message', username: 'CI', ts: '1700000002.000100', attachments: [{ text: 'Built.' }] },
    ),
    'connect/2023-11-14.json': day('With the client.'),
    'acme-设计/2023-11-14.json': day('Named after us.'),
    'theirs/2023-11-14.json': day('Listed by the other.'),
    'globex-ads/2023-11-14.json': day('Named after the other.'),
    'general/2023-11-14.json': day('Anyone.'),
    'acme-pay/2023-11-14.json': day('Behind a lock.'),
    'D1/2023-11-14.json': day('With the boss.'),
    'D2/2023-11-14.json': day('Without the boss.'),
    'users.json': [{ id: 'U1', name: 'ann', profile: { real_name: 'Ann Lee' } }],
    'channels.json': Object.entries({
      C0ACME: 'work',
      C0BOTH: 'connect',
      C1: 'acme-设计',
      C0GLOBEX: 'theirs',
      C2: 'globex-ads',
      C3: 'general',
    }).map(([id, name]) => ({ id, name })),
    'groups.json': [{ id: 'G1', name: 'acme-pay' }],
    'dms.json': [
      { id: 'D1', members: ['U1', 'U0BOSS'] },
      { id: 'D2', members: ['U1', 'U2'] },
    ],
  }).map(([file, value]) => [`export/${file}`, JSON.stringify(value, null, 2)]),
);

test('a Slack export gives a client its own channels, and others only when asked', async (t) => {
  const [folder, zip] = [scratch(SLACK).dir, scratch({ 'export.zip': zipOf(SLACK) }).path('export.zip')];
  const { bring, messages } = await destination(t);
  const { left } = await bring(readSlack, zip);
  const own = [
    'shared Ann Lee: With the client.',
    'team Ann Lee: @Ann Lee (slack:U1) see the plan (https://a.example) in #connect (slack:C0BOTH): 1 < 2 &amp;',
    'team Ann Lee: Named after us.',
    'team CI: Built.',
  ];
  assert.deepEqual(messages(), own);
  includesAll(left, ['theirs: otherClient', 'globex-ads: otherName', 'general: unlisted', 'acme-pay: closed']);
  assert.equal((await bring(readSlack, folder)).added, 0);

  const more = () => messages().filter((one) => !own.includes(one));
  await bring(readSlack, `${folder}/export`, { channels: ['all'] });
  assert.deepEqual(more(), ['team Ann Lee: Anyone.']);
  const named = await bring(readSlack, zip, { channels: ['#acme-pay', 'theirs', 'D1', 'D2'] });
  includesAll(named.left, ['theirs: otherClient', 'D2: notTheirs']);
  assert.deepEqual(more(), [
    'private:slack:U0BOSS Ann Lee: With the boss.',
    'team Ann Lee: Anyone.',
    'team Ann Lee: Behind a lock.',
  ]);
  const cut = scratch({ 'cut.zip': zipOf(SLACK).subarray(0, 500) }).path('cut.zip');
  await assert.rejects(bring(readSlack, cut), WrongSource);
});

const said = (id, text) => ({ id, type: 'message', date_unixtime: String(1_700_000_000 + id), from: '小李', text });
const chat = (name, type, id, ...messages) => ({ name, type, id, messages });

test('a Telegram account keeps its chats apart', async (t) => {
  const rich = ['Read ', { type: 'text_link', text: 'this', href: 'https://a.example' }, '.'];
  const list = [
    chat('Empty', 'private_group', 1),
    { type: 'saved_messages', id: 9, messages: [said(1, 'To myself.')] },
    chat('Work', 'private_group', 100123, said(1, rich), { ...said(2, ''), photo: 'a.jpg' }),
    chat('Mum', 'personal_chat', 5, said(1, 'Dinner?')),
    chat('Family', 'private_supergroup', 6, said(1, 'Holiday.')),
  ];
  const left_chats = { list: [chat('Old', 'private_supergroup', 77, said(1, 'Theirs.'))] };
  const source = scratch({ 'result.json': `\ufeff${JSON.stringify({ about: '', chats: { list }, left_chats })}` });
  const { bring, messages } = await destination(t);
  const { left } = await bring(readTelegram, source.dir, { channels: ['all', 'Mum'] });
  assert.deepEqual(messages(), ['private:slack:U0BOSS 小李: Dinner?', 'team 小李: Read this (https://a.example).']);
  includesAll(left, ['Saved Messages: direct', 'Family: closed', 'Old: otherClient', 'Work: media']);
});

test('one Telegram chat is read in any encoding, and up to where it was cut', async (t) => {
  const many = Array.from({ length: 2500 }, (_, id) => said(id, `发布会 🎉 ${id}`));
  const whole = JSON.stringify(chat('Launch', 'private_supergroup', 8, ...many));
  const source = scratch({
    'cut.json': whole.slice(0, whole.indexOf('{"id":2000,') + 9),
    'wide.json': Buffer.from(`\ufeff${whole}`, 'utf16le'),
    'dm.json': JSON.stringify(chat('Mum', 'personal_chat', 5, { id: 1, date: '2020-01-01T10:00:00', text: 'Hi.' })),
    'messages.html': '<html></html>',
  });
  const { bring, messages } = await destination(t);
  const cut = await bring(readTelegram, source.path('cut.json'));
  assert.deepEqual([cut.added, cut.left], [2000, ['cut.json: unreadable']]);
  assert.equal((await bring(readTelegram, source.path('wide.json'))).added, 500);
  assert.deepEqual(messages(), many.map(({ text }) => `team 小李: ${text}`).sort());
  await bring(readTelegram, source.path('dm.json'));
  assert.equal(messages()[0], 'private:slack:U0BOSS unknown: Hi.');
  await assert.rejects(bring(readTelegram, source.path('messages.html')), WrongSource);
});

test("a Markdown folder brings nothing of another client's, and displaces nothing", async (t) => {
  const facts = Array.from({ length: 700 }, (_, n) => `- Shelf ${n} holds paper.`);
  const source = scratch({
    'CLAUDE.md': '\ufeffBe brief.\r\n\r\n## Initech\r\n\r\n### Fees\r\nFOREIGN\r\n\r\n## Style\r\nNo emoji.\r\n',
    'user.md': Buffer.from('\ufeff- 我住在上海。\n', 'utf16le'),
    'memory.md': `- Globex is FOREIGN.\n- The password is hunter2!\n\n## Stock\n${facts.join('\n')}\n## Initech\n${'- FOREIGN\n'.repeat(400)}`,
    'solder.md': '- Halfway through the launch plan.\n',
    'memory/archive/pricing-2025-03.md': '- Day rate 900.\n',
    'memory/archive/initech-2025-03.md': '- FOREIGN\n',
    'clients/Acme/voice.md': 'Calm.\n',
    'clients/Acme/contacts.md': '- Ann signs off.\n',
    'clients/initech/voice.md': 'FOREIGN\n',
    'skills/systems/Cold Email.md': '# Cold email\n\nWrite three lines to a stranger.\n',
    'skills/systems/pitch.md': '# Pitch\n\nAs for Initech, FOREIGN.\n',
    'logo.png': 'x',
  });
  const { home, client, bring } = await destination(t, { 'clients/acme/memory/MEMORY.md': 'Written by hand.\n' });
  const { left } = await bring(readMarkdown, source.dir);
  includesAll(left, [
    'clients/initech: otherClient',
    'memory/archive/initech-2025-03.md: otherClient',
    'skills/systems/pitch.md: namesOther',
    'memory.md: namesOther',
    'memory.md: secret',
    'logo.png: unknownFile',
  ]);
  for (const text of ['FOREIGN', 'hunter2']) assert.deepEqual(holding(home.dir, text), []);
  const read = (file) => home.read(`clients/acme/${file}`);
  assert.match(read('AGENTS.md'), /Be brief\.\n\n## Style\nNo emoji\./);
  assert.match(read('voice.md'), /Calm\./);
  assert.match(read('memory/state.md'), /Halfway/);
  assert.match(read('memory/private/slack-U0BOSS/people/slack-U0BOSS.md'), /我住在上海/);
  assert.match(read('memory/archive/pricing-2025-03.md'), /Day rate/);
  const snapshot = read('memory/MEMORY.md');
  assert.match(snapshot, /^Written by hand\.\n/);
  assert.ok(snapshot.length < client.settings.memory.snapshot_chars + 20);
  const archive = fs.readdirSync(home.path('clients/acme/memory/archive')).map((one) => read(`memory/archive/${one}`));
  assert.deepEqual(`${snapshot}${archive}`.match(/- Shelf.*/g), facts);
  assert.match(`${archive}`, /Ann signs off/);
  assert.deepEqual(
    openCandidates(client.library).map(({ name }) => name),
    ['cold-email'],
  );
  assert.equal((await bring(readMarkdown, source.dir)).added, 0);
});
