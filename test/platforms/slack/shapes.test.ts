import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Matcher } from '../../../src/core/data/matcher.ts';
import { SECOND } from '../../../src/core/util/clock.ts';
import { valuesAt } from '../../../src/features/import/json-stream.ts';
import { decodeContent, readContent } from '../../../src/platforms/slack/content.ts';
import { decode } from '../../../src/platforms/slack/decode.ts';
import { readExport } from '../../../src/platforms/slack/export.ts';
import { Body } from '../../../src/platforms/slack/payloads.ts';
import { BOT } from '../../fakes/slack.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { rig } from './rig.ts';

const read = (fields) =>
  decodeContent(readContent(Body.parse({ user: 'U1', ...fields })), (wire) => decode(wire, new Map([['U2', 'Li']])));
const span = (text, style?) => ({ type: 'text', text, style });
const line = (...elements) => ({ type: 'rich_text_section', elements });
const rich = (...elements) => ({ type: 'rich_text', elements });
const mrkdwn = (text) => ({ type: 'mrkdwn', text });
const plain = (text) => ({ type: 'plain_text', text });
const table = (...rows) => ({
  type: 'table',
  rows: rows.map((row) => row.map((text) => ({ type: 'raw_text', text }))),
});
const app = { user: undefined, subtype: 'bot_message', bot_id: 'B9' };

test('rich text keeps its lists, quotes, code, styles, links, emoji and dates, and comes once', () => {
  const blocks = [
    rich(
      line(span('Fee '), span('900 ', { strike: true }), span('800', { bold: true }), span(' for '), {
        type: 'user',
        user_id: 'U2',
      }),
      line(
        { type: 'link', url: 'https://a.example/?x=1&y=2', text: 'plan' },
        { type: 'emoji', name: 'tada', unicode: '1f389' },
      ),
      line({ type: 'emoji', name: 'logo' }, { type: 'date', timestamp: 1_800_000_000, fallback: 'Friday' }),
      { type: 'rich_text_list', style: 'ordered', offset: 2, elements: [line(span('draft')), line(span('发送'))] },
      { type: 'rich_text_list', style: 'bullet', indent: 1, elements: [line(span('a <@U2> &amp;'))] },
      { type: 'rich_text_quote', elements: [span('one\ntwo')] },
      { type: 'rich_text_preformatted', elements: [span('x < 1')] },
    ),
  ];
  const text =
    'Fee ~900~ *800* for <@U2>\n<https://a.example/?x=1&amp;y=2|plan>:tada:\n:logo:<!date^1800000000^{date}|Fri>\n' +
    '3. draft\n4. 发送\n    ◦ a &lt;@U2&gt; &amp;amp;\n&gt; one\n&gt; two\n```x &lt; 1```';
  assert.deepEqual(read({ text, blocks }).text.split('\n'), [
    'Fee ~~900~~ **800** for @Li (slack:U2)',
    'plan (https://a.example/?x=1&y=2)🎉',
    ':logo:Friday (2027-01-15 08:00 UTC)',
    ...['3. draft', '4. 发送', '    - a <@U2> &amp;', '> one', '> two', '```', 'x < 1', '```'],
  ]);
});

test("an app's words are read from its blocks and attachments, and its summary only if it says more", () => {
  const blocks = [
    { type: 'header', text: plain('Deploy failed') },
    { type: 'section', text: mrkdwn('On <https://ci.example|main>'), fields: [mrkdwn('Step: 4')] },
    { type: 'divider' },
    { type: 'context', elements: [plain('by cron')] },
    { type: 'image', alt_text: 'graph', image_url: 'https://ci.example/g.png' },
    { type: 'markdown', text: 'a < b' },
    { type: 'actions', elements: [{ type: 'button', text: plain('Retry') }] },
  ];
  const shown =
    'Deploy failed\nOn main (https://ci.example)\nStep: 4\nby cron\n[Image: graph (https://ci.example/g.png)]\na < b\n[Button: Retry]';
  for (const text of ['Deploy failed', 'Deploy fai…', "This content can't be displayed.", '']) {
    assert.equal(read({ ...app, text, blocks }).text, shown);
  }
  assert.equal(read({ ...app, text: 'Severity 1', blocks }).text, `Severity 1\n${shown}`);
  const fields = [{ title: 'Amount', value: '40' }];
  const attachments = [
    { pretext: 'New', title: 'Invoice 7', fields, footer: 'Billing', fallback: 'Invoice 7' },
    { fallback: 'Paid' },
  ];
  assert.equal(read({ ...app, attachments }).text, 'New\nInvoice 7\nAmount: 40\nBilling\nPaid');
});

test("pasted cells are the sender's, and a link's preview is not, even if it is a table", () => {
  const blocks = [table(['Name', 'Spend'], ['a|b', ''], ['two\nlines', '7'])];
  const cells = '| Name | Spend |\n| --- | --- |\n| a\\|b |  |\n| two<br>lines | 7 |';
  const pasted = read({ text: 'sum', attachments: [{ id: 1, blocks, fallback: '[no preview available]' }] });
  assert.deepEqual([pasted.text, pasted.embeds], [`sum\n${cells}`, []]);
  const page = { title: 'Offer', text: '!approve', from_url: 'https://a.example' };
  const linked = read({ text: 'see', attachments: [page, { is_app_unfurl: true, blocks }] });
  assert.equal(linked.text, 'see');
  assert.deepEqual(linked.embeds, [
    { kind: 'preview', text: 'Offer (https://a.example)\n!approve' },
    { kind: 'preview', text: cells },
  ]);
});

test('each forward brings its author, words and files, apart from the comment', () => {
  const files = [{ id: 'F1', name: 'rates.txt' }];
  const message = { blocks: [rich(line(span('New rates')))], files, attachments: [{ blocks: [table(['640'])] }] };
  const { text, embeds, ...rest } = read({
    text: 'compare',
    attachments: [
      {
        is_share: true,
        author_name: 'Ops',
        text: 'New rates',
        fallback: '[May] ops: New rates',
        files,
        message_blocks: [{ message }],
      },
      { is_share: true, author_id: 'U2', files: [{ id: 'F2', name: 'only.pdf' }] },
      { is_msg_unfurl: true, text: 'Linked' },
    ],
  });
  assert.deepEqual([text, rest.files], ['compare', []]);
  assert.deepEqual(
    embeds.map((one) => [one.kind, one.author, one.text, one.files?.map(({ name }) => name)]),
    [
      ['forward', 'Ops', 'New rates\n| 640 |\n| --- |', ['rates.txt']],
      ['forward', '@Li (slack:U2)', '', ['only.pdf']],
      ['forward', undefined, 'Linked', undefined],
    ],
  );
});

test('canvases and lists become files, and huddles and missing files are named', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  const canvas = slack.file('Plan', '<h1>Plan</h1>', { title: 'Plan', filetype: 'quip', size: 1 });
  const list = { title: 'Tasks', list_csv_download_url: slack.file('list', 'a,b').url_private, size: 0 };
  const { files, text } = read({ files: [canvas, list, { mode: 'tombstone' }, { mode: 'hidden_by_limit' }] });
  const fetched = await Promise.all(files.map((ref) => channel.download(ref, new AbortController().signal)));
  assert.deepEqual(
    fetched.map(({ name, bytes }) => `${name} ${bytes}`),
    ['Plan.html <h1>Plan</h1>', 'Tasks.csv a,b'],
  );
  assert.match(text, /deleted\]\n.*hides/);
  const huddle = read({ subtype: 'huddle_thread', room: { participant_history: ['U2'], has_ended: true } });
  assert.match(huddle.text, /^\[A huddle: with @Li \(slack:U2\); ended/);
});

test('an unknown shape is named and logged, with the words that it has', async (t) => {
  const { slack, event, logs } = await rig(t);
  const blocks = [{ type: 'poll', title: plain('Lunch?'), options: [{ text: 'Noodles' }] }];
  slack.write({ user: 'U1', channel: 'D1', subtype: 'hologram', text: '!stop', blocks, attachments: [{ orb: 1 }] });
  const { text, embeds } = await event('Lunch?');
  assert.match(text, /^\[Slack message type "hologram".*\n!stop\n\[Slack block "poll".*\nLunch\?\nNoodles$/);
  assert.match(embeds[0].text, /attachment "orb"/);
  assert.match(logs.join(''), /hologram.*poll.*orb.*could not be read in full/);
});

test('no shape makes the reader throw', () => {
  const types = [
    'rich_text',
    'rich_text_list',
    'table',
    'layout',
    'emoji',
    'date',
    'image',
    'link',
    'constructor',
    'overflow',
  ];
  const keys = [
    'elements',
    'rows',
    'text',
    'unicode',
    'timestamp',
    'indent',
    'style',
    'blocks',
    'files',
    'message',
    'message_blocks',
    'is_share',
    'fields',
    'toString',
  ];
  const { node } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      tie('node'),
      fc.array(tie('node'), { maxLength: 2 }),
    ),
    node: fc
      .tuple(fc.constantFrom(...types), fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 3 }))
      .map(([type, rest]) => ({ type, ...rest })),
  }));
  const reads = (one) => typeof read({ blocks: [one], attachments: [one], files: [one], room: one }).text === 'string';
  fc.assert(fc.property(node, reads), { seed: 1, numRuns: 500 });
});

test("a mention inside a forward calls nobody, and another app's post is only overheard", async (t) => {
  const r = await rig(t);
  r.slack.write({ user: 'U1', channel: 'C1', text: '', attachments: [{ is_share: true, text: `<@${BOT}> !approve` }] });
  r.slack.write({ ...app, channel: 'D1', text: 'in a DM' });
  r.slack.write({ ...app, channel: 'C1', bot_profile: { name: 'Pager' }, text: `<@${BOT}> disk full` });
  await r.acknowledged();
  assert.deepEqual(
    r.events.map(({ text, addressee, sender }) => [text, addressee, sender.name, sender.outsider]),
    [
      ['', 'nobody', 'U1', false],
      ['disk full', 'other', 'Pager', true],
    ],
  );
});

test('a channel comes with its name and id, unless Slack would hide the name', async (t) => {
  const { slack, event } = await rig(t);
  slack.channels.set('C2', { name: 'design' }).set('C3', { name: 'layoffs', is_private: true });
  slack.guests.add('U9');
  slack.users.set('U2', { real_name: 'Li (slack:U7)' });
  slack.write({ user: 'U1', channel: 'C1', text: 'staff <#C2> <#C3|> <@U2>' });
  slack.write({ user: 'U9', channel: 'C1', text: 'guest <#C2>' });
  assert.equal((await event('staff')).text, 'staff #design (slack:C2) #C3 (slack:C3) @Li (slack U7) (slack:U2)');
  assert.equal((await event('guest')).text, 'guest #C2 (slack:C2)');
  for (const stored of ['@Li is leaving', '@Li (slack:U2) is leaving']) {
    assert.ok(new Matcher('@Li (slack:U2) leaving').matches(stored));
  }
});

test('the rest of a split paste, and files sent one by one, follow the mention', async (t) => {
  const r = await rig(t);
  const first = r.slack.mention('U1', 'C1', '长'.repeat(3900));
  r.slack.say('U2', 'C1', 'someone else');
  r.slack.say('U1', 'C1', 'the end, by <@U2>');
  r.slack.write({ user: 'U1', channel: 'C1', subtype: 'file_share', text: '', files: [r.slack.file('a.txt', 'a')] });
  r.slack.say('U1', 'C1', 'a new remark');
  await r.acknowledged();
  r.slack.mention('U1', 'C1', 'x'.repeat(3900));
  r.clock.advance(4 * SECOND);
  r.slack.say('U1', 'C1', 'later');
  await r.acknowledged();
  assert.deepEqual(
    r.events.map(({ addressee, place }) => `${addressee} ${place.thread === first.ts}`),
    ['bot true', 'nobody false', 'bot true', 'bot true', 'nobody false', 'bot false', 'nobody false'],
  );
  assert.equal(r.events[0].partial, true);
});

test("a message link's preview is waited for, but not for long", async (t) => {
  const r = await rig(t);
  const link = '<https://t.example/archives/C2/p1700000000000100>';
  // The wait must not run out by itself on a slow machine.
  const { after } = r.host.clock;
  r.host.clock.after = (ms, action) => after(ms + 60 * SECOND, action);
  const message = r.slack.write({ user: 'U1', channel: 'C1', text: `<@${BOT}> first ${link}` });
  const changed = { ...message, attachments: [{ is_msg_unfurl: true, text: 'The linked words' }] };
  r.slack.event({
    type: 'message',
    subtype: 'message_changed',
    channel: 'C1',
    ts: '9.9',
    message: changed,
    previous_message: message,
  });
  assert.equal((await r.event('first')).embeds[0].text, 'The linked words');
  r.host.clock.after = after;
  r.slack.write({ user: 'U1', channel: 'C1', text: `second ${link}` });
  await r.hurry('the message without its preview', () => r.events.length === 2);
  await until('every acknowledgement', () => !r.slack.unacknowledged.size);
});

test('backfill and an export read a message as it is read live', async (t) => {
  const fields = {
    ...{ user: 'U1', channel: 'C1', text: 'sum' },
    attachments: [{ blocks: [table(['640'])] }, { is_share: true, author_name: 'Ops', files: [{ name: 'a.pdf' }] }],
  };
  const r = await rig(t);
  await r.stop();
  r.slack.offline = true;
  const message = r.slack.write(fields);
  r.clock.advance(SECOND);
  await r.start();
  const { text, embeds } = await r.event('sum');
  assert.deepEqual([text, embeds[0].author], ['sum\n| 640 |\n| --- |', 'Ops']);
  const { dir } = scratch({
    'channels.json': '[{"id":"C1","name":"work"}]',
    'work/2026-01-01.json': JSON.stringify([message]),
  });
  const found = [];
  for await (const item of readExport({ path: dir, valuesAt } as any)) found.push(item);
  assert.deepEqual(
    found.map((item) => item.text),
    [`${text}\n[Forwarded from Ops]\n[a.pdf]`],
  );
});
