import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { checkTelegram } from '../../../src/platforms/telegram/doctor.ts';
import { render } from '../../../src/platforms/telegram/render.ts';
import { unusedPort } from '../../support/http.ts';
import { GROUP, setup } from './setup.ts';

const DM = { channel: 'telegram:7' } as const;
const styled = ({ text, entities }) => entities.map((e) => `${e.type}:${text.substr(e.offset, e.length)}`);

test('a long reply keeps every bold word and link, with room for a status line', async (t) => {
  const { telegram, channel } = await setup(t);
  const lines = Array.from(
    { length: 150 },
    (_, i) => `**Item ${i}** costs 3.50 (net), see [doc](https://example.com/a_b)`,
  );
  for (const text of await channel.split(lines.join('\n')))
    await channel.send(DM, { text, status: 'x'.repeat(999) }, 'k');
  assert.deepEqual(
    telegram.messages.flatMap(styled).filter((entity) => !entity.startsWith('italic')),
    lines.flatMap((_, i) => [`bold:Item ${i}`, 'text_link:doc']),
  );
  assert.ok(telegram.calls.every(({ params }) => params.link_preview_options.is_disabled));
});

test('tables are aligned and in order, and one too wide becomes records', () => {
  const table = '| 名称 | Qty | ok |\n|---|--:|---|\n| 发票 | 2 | ✅ |\n| **Ink** | 10 | no |';
  const shown = '名称 | Qty | ok\n-----+-----+---\n发票 |   2 | ✅\nInk  |  10 | no';
  const rendered = render(`${table}\n\nAnd then:\n\n${table}`);
  assert.equal(rendered.text, `${shown}\n\nAnd then:\n\n${shown}`);
  assert.deepEqual(styled(rendered), [`pre:${shown}`, `pre:${shown}`]);
  assert.equal(render(`|a|b|\n|-|-|\n|1|${'x'.repeat(120)}|`).text, `a: 1\nb: ${'x'.repeat(120)}`);
});

for (const [markdown, text, entities] of [
  ['# 😀 Title\n\n3. a\n   - b\n     more\n4. c', '😀 Title\n\n3. a\n   ◦ b\n      more\n4. c', ['bold:😀 Title']],
  ['- [x] done\n- [ ] open', '☑ done\n☐ open', []],
  ['> a\n> > b', 'a\nb', ['blockquote:a\nb']],
  ['- a\n  ```js\n  x < 1\n  ```', '• a\nx < 1', ['pre:x < 1']],
  ['**a `b` c**', 'a b c', ['bold:a ', 'code:b', 'bold: c']],
  ['<div>\n**a** <b>b</b> &amp; `&lt;`', '<div>\na <b>b</b> & &lt;', ['bold:a', 'code:&lt;']],
  ['**注意：**需要3~5天或7~9天', '注意：需要3~5天或7~9天', ['bold:注意：']],
  ['见 https://a.example/x。好', '见 https://a.example/x。好', ['text_link:https://a.example/x']],
  ['[a][1]\n\n[1]: https://a.example\n[注]: 明天', 'a\n\n[注]: 明天', ['text_link:a']],
  ['@**alice** a@example.com', '@alice a@example.com', ['code:@alice']],
  ['https://a.example/@bob', 'https://a.example/@bob', ['text_link:https://a.example/@bob']],
  ['[boss](tg://user?id=1)', 'boss (tg://user?id=1)', ['code:tg://user?id=1)']],
  ['![chart](https://a.example/c.png)', 'chart', ['text_link:chart']],
] as const) {
  test(`renders ${JSON.stringify(markdown)}`, () => {
    const rendered = render(markdown);
    assert.deepEqual([rendered.text, styled(rendered)], [text, entities]);
  });
}

test('no jumble of markup is refused', async (t) => {
  const { telegram, channel } = await setup(t);
  const pieces =
    '\n,\n\n, ,*,**,_,`,```,~~,> ,- ,1. ,|,\n|-|\n,[,](https://a.example),](tg://x),<b>,#,😀,\ud83d,@bob,字,a';
  const jumbles = fc.array(fc.constantFrom(...pieces.split(',')), { minLength: 1, maxLength: 60, size: 'max' });
  const samples = fc.sample(jumbles, { seed: 2, numRuns: 300 }).map((list) => list.join(''));
  for (const sample of [...samples, samples.join('\n'), '>'.repeat(5000), '@bob '.repeat(300), '😀'.repeat(5000)]) {
    for (const text of await channel.split(sample)) await channel.send(DM, { text, status: '@bob' }, 'k');
  }
  assert.deepEqual(telegram.refused, []);
  assert.ok(telegram.messages.length > 300);
});

test('refused formatting is logged and sent as plain text that keeps links and pings nobody', async (t) => {
  const { telegram, channel, logs } = await setup(t);
  telegram.fail('sendMessage', { description: "Bad Request: can't parse entities" });
  await channel.send(DM, { text: '**@bob** [doc](https://a.example/d)' }, 'k');
  assert.deepEqual([telegram.messages[0].text, telegram.messages[0].entities], ['＠bob doc (https://a.example/d)', []]);
  assert.match(logs.join(''), /plain text/);
});

test('a status is in italics, and a deleted message cannot be edited', async (t) => {
  const { telegram, channel } = await setup(t);
  const id = await channel.send(DM, { text: '', status: 'read_file' }, 'k');
  assert.deepEqual(styled(telegram.messages[0]), ['italic:read_file']);
  await channel.remove(DM, id);
  await assert.rejects(channel.edit(DM, id, { text: 'x' }, 'k'), { failure: 'gone' });
});

test('files and moved groups reach the right chat, and a group has no DM', async (t) => {
  const { telegram, channel, events } = await setup(t);
  const topic = { channel: `telegram:${GROUP}`, thread: '55' } as const;
  await channel.send(topic, { text: '**All** of it', file: { name: '参数 1.json', base64: btoa('{}') } }, 'k');
  await assert.rejects(channel.send(topic, { text: 'psst', onlyFor: { person: topic.channel } }, 'k'), /no DM/);
  telegram.migrate(-5, -1005);
  const id = await channel.send({ channel: 'telegram:-5' }, { text: 'draft' }, 'k');
  await channel.edit({ channel: 'telegram:-5' }, id, { text: 'final' }, 'k');
  assert.deepEqual(
    telegram.messages.map(({ chat, topic, text }) => [chat, topic, text]),
    [
      [GROUP, 55, 'All of it'],
      [-1005, undefined, 'final'],
    ],
  );
  assert.deepEqual(telegram.messages[0].file, { name: '参数 1.json', data: Buffer.from('{}') });
  assert.equal(events[0].to, 'telegram:-1005');
});

test('a failure says whether the message may have been sent, and is not retried', async (t) => {
  const { telegram, channel, create, soon, clock } = await setup(t);
  const send = (through = channel) => through.send(DM, { text: 'x' }, 'k');
  for (const [fault, expected] of [
    [
      { code: 429, parameters: { retry_after: 3 } },
      { failure: 'later', retryAfterMs: 3000 },
    ],
    [{ code: 403 }, { failure: 'refused' }],
    [{ description: 'Bad Request: message thread not found' }, { failure: 'refused' }],
    [{ code: 502 }, { failure: 'unknown' }],
  ] as any) {
    telegram.fail('sendMessage', fault);
    await assert.rejects(send(), expected);
  }
  telegram.drop = () => true;
  await assert.rejects(send(), { failure: 'unknown' });
  Object.assign(telegram, { drop: undefined, stall: () => true });
  const stalled = assert.rejects(send(), { failure: 'unknown' });
  await soon('the send', () => telegram.messages.length === 2);
  clock.advance(60_000);
  await stalled;
  assert.equal(telegram.calls.length, 6);
  await assert.rejects(send(create({ apiRoot: `http://127.0.0.1:${await unusedPort()}/` })), {
    failure: 'later',
    message: 'Telegram could not be reached (ECONNREFUSED)',
  });
});

test('the doctor names each fix', async (t) => {
  const { telegram } = await setup(t);
  const fixes = async (more = {}) => {
    const findings = await checkTelegram({ token: telegram.token, apiRoot: telegram.apiRoot, ...more });
    return findings.flatMap(({ level, fix }) => (level === 'ok' ? [] : `${level}: ${fix}`)).join('\n');
  };
  assert.equal(await fixes(), '');
  assert.match(await fixes({ token: '1:wrong' }), /^problem.*BotFather/);
  assert.match(await fixes({ webhookUrl: 'example.com' }), /^problem/);
  const url = 'https://bot.example.com/hook';
  Object.assign(telegram, { privacy: true, webhook: { url, last_error_message: '404', pending_update_count: 2 } });
  assert.match(await fixes(), /^warning.*setprivacy.*\nwarning.*another program/);
  assert.match(await fixes({ webhookUrl: url }), /problem.*\/telegram\/webhook/);
});

test('a plain message has no entities and keeps its buttons, when sent and when edited', async (t) => {
  const { telegram, channel } = await setup(t);
  const message = {
    text: '**3*4*5** [doc](https://a.example/d)',
    buttons: [{ label: 'Yes', action: 'y' }],
    plain: true,
  };
  const shown = () => telegram.messages.map(({ text, entities, buttons }) => [text, entities, buttons.length]);
  const id = await channel.send(DM, message, 'k');
  assert.deepEqual(shown(), [['3*4*5 doc (https://a.example/d)', [], 1]]);
  await channel.edit(DM, id, { ...message, text: '`done`', status: 'ok' }, 'k');
  assert.deepEqual(shown(), [['done\n\nok', [], 1]]);
});

test('a blocked bot is barred, and a deleted topic refuses only itself', async (t) => {
  const { telegram, channel } = await setup(t);
  const group = { channel: `telegram:${GROUP}` } as const;
  telegram.barred.add(7);
  telegram.deletedTopics.add(55);
  await assert.rejects(channel.send(DM, { text: 'x' }, 'k'), { failure: 'refused', barred: true });
  await assert.rejects(channel.send({ ...group, thread: '55' }, { text: 'x' }, 'k'), {
    failure: 'refused',
    barred: false,
  });
});

test('sums keep their signs where a long reply is cut', async (t) => {
  const { telegram, channel } = await setup(t);
  const text = String.raw`3*40*12 in \\server\share, `.repeat(400).trim();
  for (const part of await channel.split(text)) await channel.send(DM, { text: part }, 'k');
  assert.ok(telegram.messages.length > 2);
  assert.equal(telegram.messages.map((message) => message.text).join(' '), text);
});
