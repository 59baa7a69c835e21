import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { marked } from 'marked';
import { fenced } from '../../../src/core/util/text.ts';
import { renderings } from '../../../src/platforms/slack/render.ts';
import { blocksText, buttonsOf, contentRefusal } from '../../fakes/slack-limits.ts';
import { rig } from './rig.ts';

const blocksOf = (text) => renderings({ text }, 'post')[0].blocks;
const table = (name, rows) =>
  [`| ${name} | b | c |`, '|---|---|---|', ...Array.from({ length: rows }, (_, i) => `| ${i} | 1.5 | x |`)].join('\n');

/** Posts and edits each part with the fullest footer, and returns what is shown. */
async function deliver(t, markdown) {
  const { slack, channel } = await rig(t, { start: false });
  const place = { channel: 'slack:C1' };
  const buttons = Array.from({ length: 6 }, () => ({ label: 'b'.repeat(200), action: 'same' }));
  for (const text of await channel.split(markdown)) {
    const id = await channel.send(place, { text, status: 's'.repeat(5000), buttons }, 'k');
    await channel.edit(place, id, { text }, 'k');
  }
  assert.deepEqual(slack.refused, []);
  return slack.messages.map((message) => message.text);
}

test('each part of a long reply keeps its bold and its links', async (t) => {
  const line = (i) => `**Item ${i}** costs 3.50 (net), see [doc](https://example.com/a_b)`;
  const lines = Array.from({ length: 400 }, (_, i) => line(i));
  const parts = await deliver(t, lines.join('\n'));
  assert.ok(parts.length > 1);
  assert.deepEqual(parts.join('\n').split('\n'), lines);
});

test('two tables and the sentence between them arrive in order', async (t) => {
  const markdown = `${table('first', 3)}\n\nBetween them.\n\n${table('second', 3)}`;
  const parts = await deliver(t, markdown);
  assert.deepEqual(parts.join('\n').split(/\n+/), markdown.split(/\n+/));
  for (const part of parts) assert.match(marked.parse(part) as string, /<table>/);
});

test('a long table repeats its header within the row limit', async (t) => {
  const parts = await deliver(t, table('head', 250));
  for (const part of parts) assert.ok(part.startsWith('| head |') && part.split('\n').length <= 101);
  assert.equal(parts.join('').match(/1\.5/g).length, 250);
});

test('Chinese, emoji, ampersands, pings and many headings stay within every limit', async (t) => {
  for (const unit of ['发票已经寄出。', '🎉', '&', '<@U1>', '# heading\n']) {
    const parts = await deliver(t, unit.repeat(unit.includes('#') ? 100 : 6000));
    const bare = (text) => text.replace(/[\s\u200b]/g, '');
    assert.equal(bare(parts.join('')), bare(unit.repeat(unit.includes('#') ? 100 : 6000)));
  }
});

test('ordinary text and code stay as written', () => {
  for (const text of [
    'a < b && c > d, R&D, write to ops@here.example',
    'use `vec![1, 2]` and `<!DOCTYPE html>`',
    '> quoted\n\n- [ ] task\n\n<https://example.com>',
    fenced('if (a < b && c) return x[0](1);\n<!-- note -->', 'js'),
  ]) {
    assert.deepEqual(blocksOf(text), [{ type: 'markdown', text }]);
  }
  const code = '![logo](a.png)\n@channel\n<img src="a.png">';
  const blocks = blocksOf(`Before\n\n${fenced(code, 'md')}\n\nAfter ![chart](https://example.com/c.png)`);
  assert.deepEqual(
    blocks.map((block) => [block.type, blocksText([block]).trim()]),
    [
      ['markdown', 'Before'],
      ['rich_text', code],
      ['markdown', 'After [chart](https://example.com/c.png)'],
    ],
  );
});

test('no text pings, loads an image or makes a button, in any rendering', () => {
  const pieces = [
    ...['<!channel>', '<!here|here>', '<!subteam^S1>', '<@U1>', '@here', '@everyone', '&lt;!channel&gt;', '<\\!here>'],
    ...['![a](https://x.example/a)', '![a][r]', '![r]', '\n\n[r]: https://x.example/a\n', '<img src=x>', '(x)'],
    ...['<', '!', '@', '[', ']', '\\', '`', '\n```\n', '\n', ' ', '> ', '*', 'channel>', '{"type":"button"}'],
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(hostile, (text) => {
      for (const way of renderings({ text, status: text }, 'update')) {
        assert.equal(contentRefusal('chat.update', way), undefined);
        assert.deepEqual(buttonsOf(way.blocks), []);
        assert.doesNotMatch(JSON.stringify(way), /<!(channel|here|everyone|subteam)|<@\w/);
        for (const block of way.blocks.filter(({ type }) => type === 'markdown')) {
          assert.doesNotMatch(block.text, /(^|\s)@(here|channel|everyone)\b/);
          assert.doesNotMatch(marked.parse(block.text) as string, /<img|&lt;!(channel|here)/);
        }
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('absurdly deep nesting is still shown, defused', () => {
  assert.match(blocksText(blocksOf(`${'>'.repeat(10_000)} @here`)), /@\u200bhere$/);
});
