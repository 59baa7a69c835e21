import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseHTML } from 'linkedom';
import { marked } from 'marked';
import { slackManifest } from '../../../src/platforms/slack/manifest.ts';
import { contentRefusal, walk } from '../../fakes/slack-limits.ts';
import { rig } from './rig.ts';

const place = { channel: 'slack:C1' };
const file = { name: 'q1_rates.txt', base64: Buffer.from('640').toString('base64') };

test('a caption arrives styled, with no Markdown block, link or ping', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  const blocks = [{ type: 'markdown', text: 'x' }];
  assert.equal(contentRefusal('files.completeUploadExternal', { blocks }), 'internal_error');
  const cases = {
    'The **new** rates for a\\_b, `x < y`': 'The new rates for a_b, x < y',
    '[plan](https://a.example/p) <!channel>': 'plan (https://a.example/p) <\u200b!channel>',
    '': 'q1_rates.txt',
    ['长'.repeat(3001)]: `${'长'.repeat(3000)}\n长`,
  };
  for (const [text, shown] of Object.entries(cases)) {
    await channel.send(place, { text, file }, text);
    const message = slack.messages.at(-1);
    assert.deepEqual([message.text, message.file.text], [shown, '640']);
    assert.equal(await channel.find(place, text, 0), message.ts);
  }
  const nodes = [...walk(slack.messages.map(({ params }) => params.blocks))];
  assert.ok(nodes.some((node) => node.text === 'new' && node.style.bold));
  assert.deepEqual([slack.refused, nodes.filter((node) => node.type === 'link')], [[], []]);
});

test('a plain message has no Markdown block, keeps its buttons, and fits a post and an edit', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  slack.fail = ({ params }) => params.blocks?.some((block) => block.type === 'markdown') && 'internal_error';
  for (const text of ['a < b & **c**', '发票&'.repeat(3500)]) {
    for (const buttons of [[], [{ label: 'Approve', action: 'yes' }]]) {
      const id = await channel.send(place, { text, buttons, plain: true }, 'k');
      await channel.edit(place, id, { text: `${text}!`, buttons, plain: true }, 'k');
      const shown = slack.messages.at(-1);
      assert.deepEqual([shown.text.replaceAll('\n', ''), shown.buttons.length], [`${text}!`, buttons.length]);
    }
  }
  assert.deepEqual([slack.messages[0].params.text, slack.refused], ['a &lt; b &amp; **c**!', []]);
});

test('a plain file has a comment and no blocks, and its addresses cannot be previewed', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  slack.fail = ({ params }) => params.blocks && 'internal_error';
  await channel.send(place, { text: '**R&D** 1.5 https://a.example', file, plain: true }, 'k');
  assert.equal(slack.messages[0].params.initial_comment, 'R&amp;D 1.5 https:\u200b//a.\u200bexample');
});

test("the manifest's bot name is ASCII, and the app keeps the name as given", () => {
  for (const [name, bot] of Object.entries({ 小助手: 'steward', 'Zoë 助手 Bot': 'zoe-bot', Steward: 'steward' })) {
    const { display_information, features }: any = slackManifest({ name });
    assert.deepEqual([display_information.name, features.bot_user.display_name], [name, bot]);
  }
});

test('removing a file takes its caption too, and can be repeated', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  const id = await channel.send(place, { text: 'Rates', file }, 'k');
  const [shown] = slack.messages;
  await channel.remove(place, id);
  await channel.remove(place, id);
  assert.deepEqual([slack.messages, shown.file.deleted], [[], true]);
});

test('sums, names, paths and formulas read as written, in a reply and in a caption', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  const asRead = (markdown) =>
    parseHTML(`<main>${marked.parse(markdown)}</main>`).document.documentElement.textContent.trim();
  const same = [
    '3*40*12 = 1440',
    'snake_case_names and __init__.py',
    'C:\\Users\\_old\\*.txt',
    'a < b & c',
    'use <name> here',
  ];
  for (const [text, read] of [...same.map((one) => [one, one]), ['$a \\times b$', 'a × b']]) {
    await channel.send(place, { text }, 'k');
    assert.equal(asRead(slack.messages.at(-1).text), read);
    await channel.send(place, { text, file }, 'k');
    assert.equal(slack.messages.at(-1).text, read);
  }
  await channel.send(place, { text: '| a |\n|---|\n| one<br>two |' }, 'k');
  assert.match(slack.messages.at(-1).text, /\| one; two \|/);
  for (const text of await channel.split('2*3*4 '.repeat(1800))) await channel.send(place, { text }, 'k');
  assert.deepEqual(slack.refused, []);
});

test('a table that is too wide for Slack arrives as plain text', async (t) => {
  const { slack, channel } = await rig(t, { start: false });
  const text = ['| a ', '|---', '| 1 '].map((cell) => `${cell.repeat(21)}|`).join('\n');
  await channel.send(place, { text }, 'k');
  assert.deepEqual([slack.refused[0].error, slack.messages[0].text], ['invalid_blocks', text]);
});
