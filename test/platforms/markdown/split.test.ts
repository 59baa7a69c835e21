import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { marked } from 'marked';
import { splitMarkdown } from '../../../src/platforms/markdown/split.ts';

const within = (limit) => (part) => part.length <= limit;
const split = (text, limit) => splitMarkdown(text, within(limit));
const rows = (count, row) => Array.from({ length: count }, (_, i) => row(i)).join('\n');

test('short text is one part and blank text is none', async () => {
  assert.deepEqual(await split('Hi **there**', 50), ['Hi **there**']);
  assert.deepEqual(await split(' \n\n', 50), []);
});

test('a fence is closed and reopened, also in a quote', async () => {
  assert.deepEqual(await split('````md\n```\naaaaaaaaaaaa\nbbbbbbbbbbbb\n````\nafter', 32), [
    '````md\n```\naaaaaaaaaaaa\n````',
    '````md\nbbbbbbbbbbbb\n````\nafter',
  ]);
  assert.deepEqual(await split('> ```\n> aaaaaaaaaaaa\n> bbbbbbbbbbbb\n> ```', 30), [
    '> ```\n> aaaaaaaaaaaa\n> ```',
    '> ```\n> bbbbbbbbbbbb\n> ```',
  ]);
});

test('a table repeats its header, and a cut row keeps its column', async () => {
  const head = '| a | b |\n|---|---|\n';
  const parts = await split(`${head}${rows(20, (i) => `| x${i} | y |`)}\n| z | ${'word '.repeat(20)}|`, 80);
  for (const part of parts) assert.ok(part.startsWith(`${head}|`), part);
  assert.ok(parts.at(-1).startsWith(`${head}| | word`));
});

test('a list keeps its numbers and its nesting', async () => {
  const parts = await split(
    rows(12, (i) => `1. item${i + 1}\n   - child${i + 1}`),
    40,
  );
  for (const part of parts) {
    const [list] = marked.lexer(part) as any;
    assert.equal(list.start, Number(/(?:item|child)(\d+)/.exec(part)[1]));
    for (const item of list.items) assert.equal(item.raw.includes('child'), item.tokens.at(-1).type === 'list');
  }
});

test('each part carries the references that it uses', async () => {
  const parts = await split(`${rows(9, (i) => `see [doc ${i}][D]`)}\n\n[d]: https://example.com/d`, 70);
  assert.equal(
    parts
      .map((part) => marked.parse(part))
      .join('')
      .match(/href="https:\/\/example.com\/d"/g).length,
    9,
  );
});

test('emphasis across a cut is closed and reopened, and a lone star is left alone', async () => {
  assert.deepEqual(await split('**one _two\nthree_ four**', 18), ['**one _two_**', '**_three_ four**']);
  assert.deepEqual(await split('2 *3 a_b\nand c_d more', 14), ['2 *3 a_b', 'and c_d more']);
});

test('a long line is cut at a sentence, and never in a link or a character', async () => {
  assert.deepEqual(await split('One two three. Four five six seven', 24), ['One two three.', 'Four five six seven']);
  assert.deepEqual(await split('明天下午寄出发票。请客户确认收到', 12), ['明天下午寄出发票。', '请客户确认收到']);
  const link = '[the price list](https://example.com/a_b)';
  assert.deepEqual(await split(`Please look at ${link} now`, 45), ['Please look at', `${link} now`]);
  assert.deepEqual(await split('👨‍👩‍👧'.repeat(3), 11), Array(3).fill('👨‍👩‍👧'));
});

test('the text measured grows in step with the input', async () => {
  for (const unit of ['word ', 'a line\n', '字', '**a** [b](c) ', '`', '[', '> - x\n', '| a |\n|-|\n']) {
    const text = unit.repeat(60_000 / unit.length);
    let measured = 0;
    await splitMarkdown(text, (part) => {
      measured += part.length;
      return part.length <= 500;
    });
    assert.ok(measured < 40 * text.length, `${unit}: ${measured}`);
  }
});

const count = fc.integer({ min: 1, max: 8 });
const words = (length) => Array(length).fill('W').join(' ');
const block = fc
  .tuple(
    fc.constantFrom<(n: number) => string>(
      (n) => words(n * 6),
      (n) => 'W发票😀。'.repeat(n * 3),
      (n) => `## ${words(n)}`,
      (n) => rows(n, () => '**W** and [W](https://example.com/a_b)'),
      (n) => `\`\`\`js\n${rows(n * 2, () => '  - W * W')}\n\`\`\``,
      (n) => `| a | b |\n|---|---|\n${rows(n, () => '| W | `W` |')}`,
      (n) => rows(n, (i) => `${i + 1}. W\n   - W\n     - W *W*`),
      (n) => `- W\n  \`\`\`\n${rows(n, () => '  W W')}\n  \`\`\``,
      (n) => rows(n, () => '> W W W'),
    ),
    count,
  )
  .map(([make, n]) => make(n));
const spanning = count.map((n) => `**${rows(n * 2, () => 'W W W')}**`);
const documents = (blocks) =>
  fc.array(blocks, { minLength: 1, maxLength: 8 }).map((list) => {
    let next = 0;
    return list.join('\n\n').replaceAll('W', () => `w${next++}q`);
  });
const limits = fc.integer({ min: 70, max: 300 });

/** Each numbered word with the elements that it is rendered in. */
function styledWords(markdown) {
  const open = [];
  const found = [];
  for (const [word, shutdown, tag] of (marked.parse(markdown) as string).matchAll(/<(\/?)(\w+)[^>]*>|w\d+q/g)) {
    if (!tag) found.push(`${open.filter((name) => name !== 'p').join('>')} ${word}`);
    else if (shutdown) open.pop();
    else open.push(tag);
  }
  return found;
}

test('parts fit, and every word renders as it does in the whole', async () => {
  await fc.assert(
    fc.asyncProperty(documents(fc.oneof({ arbitrary: block, weight: 6 }, spanning)), limits, async (text, limit) => {
      const parts = await split(text, limit);
      for (const part of parts) assert.ok(part.length <= limit && part.trim() && part.isWellFormed());
      assert.deepEqual(parts.flatMap(styledWords), styledWords(text));
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('appending text leaves the earlier parts alone', async () => {
  await fc.assert(
    fc.asyncProperty(documents(block), limits, fc.nat(), async (text, limit, at) => {
      const settled = (await split(text.slice(0, at % text.length), limit)).slice(0, -1);
      assert.deepEqual((await split(text, limit)).slice(0, settled.length), settled);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('any jumble of markup is split without losing a letter', async () => {
  const piece = fc.constantFrom(
    ...'\n,\n,\n\n, ,    ,\t,*,**,_,`,```,~~~,>,- ,1. ,|,|-|,[,](u),\\,#,😀,W,W'.split(','),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { maxLength: 120, size: 'max' }),
      fc.integer({ min: 4, max: 80 }),
      async (pieces, limit) => {
        let next = 0x4e00;
        const text = pieces.join('').replaceAll('W', () => String.fromCharCode(next++));
        const parts = await split(text, limit);
        for (const part of parts) assert.ok(part.length <= limit && part.trim() && part.isWellFormed());
        for (const letter of text.match(/[\u4e00-\u9fff]/g) ?? []) assert.ok(parts.join('').includes(letter), letter);
      },
    ),
    { seed: 2, numRuns: 1000 },
  );
});
