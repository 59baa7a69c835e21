import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { marked } from 'marked';
import { escapeMarkdown, fenced, oneLine } from '../../../src/core/util/text.ts';
import { asWritten } from '../../../src/platforms/markdown/as-written.ts';
import { render } from '../../../src/platforms/telegram/render.ts';
import { plain, renderMarkdown, settledLength } from '../../../src/platforms/terminal/markdown.ts';

const UNCHANGED = [
  '3*40*12 = 1440',
  '2**10 and 3**4, or x**2 + y**2',
  'a*b*c, (a+b)*(c+d)*2, 5%*3*$4 and 3 * 4 * 5',
  '单价*数量*天数，3*4*5=60',
  '*.ts, *.js, *.*, src/**/*.ts, **/node_modules/** and test_*_v*.py',
  'f(*args, **kwargs), SELECT COUNT(*), MAX(*) and 138****5678',
  'snake_case_names, __init__.py, pkg/__main__.py, __name__, obj._x_ and _config_.yml',
  String.raw`C:\Users\_admin\.ssh\*.pub and \\server\share\[old]\#1`,
  String.raw`^\d+\.\d*$ or \(\d{3}\) or \[\w+\] or [a-z](\d+) or .*foo.*bar or \.txt$`,
  'C:\\Temp\\\nD:\\\nnext',
  '~5 to ~10, 3~5 or 6~8, ~/a and ~/b',
  'from $5 to $10, $5-$10, US$5/$6, $MY_HOME/$MY_DIR and $$ or $$$',
  'Dear <name>, see <b>this</b>, List<String> and the <br> tag',
  'ad_spend ($), unit_cost ($)',
  '$5 for plan_a, 10$ for b',
  '$5，套餐_甲 10$',
  `"*" or "*", '_' or '_', “*”和“*”, and @_lin_`,
  '>50% of users\n>=3 seats\n>$5 each',
  'https://example.com/a_b_/__c__/d?e=~f~',
];

test('sums, globs, names, paths, patterns and prices are shown as they were written', () => {
  for (const text of UNCHANGED) assert.equal(render(text).text, text);
});

test('simple LaTeX becomes text, and the rest keeps its source', () => {
  for (const [source, shown] of [
    [String.raw`so \(x^2 + y_1 \le \pi\) and $E = mc^2$`, 'so x² + y₁ ≤ π and E = mc²'],
    [String.raw`$\frac{a+b}{2a}$, $1\frac{1}{2}$, $\sqrt{x+1}$, $e^{-rt}$`, '(a+b)/(2a), 1(1/2), √(x+1), e^(-rt)'],
    [String.raw`$$\text{ROI} = \frac{\$1{,}200}{400} \times 100\%$$`, 'ROI = $1,200/400 × 100%'],
    ['Then:\n\\[\na \\cdot b\n- c\n=\n\\frac{收入}{成本}\n\\]\nDone', 'Then:\na · b - c = 收入/成本\nDone'],
    ['$$\n\\begin{aligned}\na &= 1 \\\\\nb &= 2\n\\end{aligned}\n$$', 'a = 1\nb = 2'],
    ['$$\n\\begin{matrix} 1 \\\\ 2 \\end{matrix}\n$$', '\\begin{matrix} 1 \\\\ 2 \\end{matrix}'],
    [String.raw`\(\binom{n}{k}\)`, String.raw`\(\binom{n}{k}\)`],
  ] as const) {
    assert.equal(render(source).text, shown);
  }
});

test('emphasis still works in a standard reader, also next to Chinese punctuation', () => {
  for (const [source, html] of [
    ['**3*4*5** is *sixty*', '<strong>3*4*5</strong> is <em>sixty</em>'],
    ['***a** b*, _c d_, __e f__', '<em><strong>a</strong> b</em>, <em>c d</em>, <strong>e f</strong>'],
    [
      '**/help**, **.env**, **a**/**b**',
      '<strong>/help</strong>, <strong>.env</strong>, <strong>a</strong>/<strong>b</strong>',
    ],
    ['**重点：**内容', '<strong>重点</strong>：内容'],
    ['这是**“重点”**内容，增长**15%**以上', '这是“<strong>重点</strong>”内容，增长<strong>15</strong>%以上'],
    ['价格**$5**起', '价格$<strong>5</strong>起'],
    ['~~old~~ ~5 to~10 <name>', '<del>old</del> ~5 to~10 &lt;name&gt;'],
  ] as const) {
    assert.equal(marked.parseInline(asWritten(source)), html);
  }
});

test('Chinese bold may hold code, and a sign before a number opens no quote', () => {
  assert.equal(render('**运行 `a*b`：**然后用**`npm`**安装').text, '运行 a*b：然后用npm安装');
  assert.equal(render('- >50% stay\n\n> 5 said\n>6 more').text, '• >50% stay\n\n5 said\n6 more');
});

test('a line break in a table cell becomes a separator', () => {
  assert.match(render('| Who | Does |\n|---|---|\n| Ada | draft<br>send<br/>file |').text, /Ada \| draft; send; file$/);
});

const PIECES = String.raw`* ** _ __ ~ \ \( \) \[ \] [ ] ( ) $ $$ ^ = <br> <a> &amp; | a 3 重 ： \pi . / x_1 C:`.split(
  ' ',
);
const soup = fc.array(fc.constantFrom(...PIECES, ' ', '`', '\n'), { maxLength: 14 }).map((parts) => parts.join(''));
const SEEDED = { seed: 12, numRuns: 3000 };

test('escaped text and code are shown exactly', () => {
  assert.equal(render(escapeMarkdown('https://example.com/a_b')).text, 'https://example.com/a_b');
  fc.assert(
    fc.property(soup, (text) => {
      assert.equal(render(`From ${escapeMarkdown(text)} end`).text, `From ${oneLine(text)} end`);
      const card = `**Run?**\n${fenced(text)}`;
      assert.equal(asWritten(card), card);
    }),
    SEEDED,
  );
});

test('a second pass changes nothing', () => {
  for (const text of [...UNCHANGED, '**重点：**内容 $a*b*c^{xy}$']) {
    assert.equal(asWritten(asWritten(text)), asWritten(text));
  }
});

test('the terminal shows the same, and holds a formula back until it has ended', () => {
  const shown = (text: string) => renderMarkdown(text, plain).lines.join('\n');
  for (const text of UNCHANGED) assert.equal(shown(text), text);
  assert.equal(shown('**重点：**内容\n$$\na \\times b\n$$'), '重点：内容\na × b');
  assert.equal(settledLength('So:\n$$\na \\times b\n'), 4);
});
