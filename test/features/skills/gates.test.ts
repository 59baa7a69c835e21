import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faultsInDraft, permissionsOf } from '../../../src/features/skills/gates.ts';
import { leakIn } from '../../../src/features/skills/leaks.ts';
import { body, draft } from './learner.ts';

const faults = (text, earlier?) => faultsInDraft({ ...draft('report', ''), body: text }, earlier).join();

test('a gate names what is missing, and passes ordinary writing', () => {
  for (const [more, reason] of [
    [{ 'When to use': 'Always.' }, /No trigger/],
    [{ Inputs: '任何内容都可以。' }, /No input bounds/],
    [{ Verification: 'None needed.' }, /No verification/],
    [{ 'Side effects': 'TBD' }, /No side effects/],
  ] as const)
    assert.match(faults(body('Sum.', more)), reason);
  assert.match(
    faults(`# Verify invoices\nAn introduction.\n\n${body('Sum.', { Verification: '' })}`),
    /No verification/,
  );
  const titles = ['一、使用时机', '二、输入', '3. 步骤', '⚠️ 注意事项', '结果验证', '副作用'];
  assert.equal(faults(titles.map((title) => `## ${title}\n每周的销售表。\n`).join('')), '');
});

test('a passing failure is no rule, but advice and fallbacks are', () => {
  for (const step of [
    'fetch_url is broken, so you should ask for a paste.',
    'Never use the fetch tool, it returns 503.',
    '搜索工具当前不可用，改为手动查找。',
  ]) {
    assert.match(faults(body(step)), /passing failure/, step);
    assert.equal(faults(body(step), body(step)), '', 'a person had already approved it');
  }
  for (const step of [
    'Revenue is broken down by service.',
    'A generic opener does not work.',
    'If the API is down, try once more.',
    '标题里不能用表情符号。',
  ])
    assert.equal(faults(body(step)), '', step);
});

test('permissions are what the text does, not what it rules out', () => {
  for (const [text, expected] of [
    ['Remember to keep it short. Delete filler words.', ''],
    ['Does not send, write or delete files. Nothing is published.', ''],
    ['Use it when someone sends a link.', ''],
    ['不会发送或删除任何内容。删掉多余的形容词。', ''],
    ['If there is no reply send a reminder.', 'sends'],
    ['Never send it without approval.', 'sends'],
    ['1. Email the client.', 'sends'],
    ["Don't forget to delete the draft.", 'deletes'],
    ['Save it as report.md, but do not publish it.', 'writes'],
    ['把不同地区的报告发给负责人，如果不需要就删除文件。', 'sends,deletes'],
  ])
    assert.equal(permissionsOf([], text).join(), expected, text);
  const files = [
    { path: 'references/more.md', bytes: Buffer.from('Purge the cache.') },
    { path: 'scripts/go.py', bytes: Buffer.from('') },
  ];
  assert.deepEqual(permissionsOf(files, 'Follow the reference.'), ['deletes', 'runs']);
});

test("a client's details are found in either language, and common words are not", () => {
  const particulars = {
    client: ['星河科技有限公司', 'Blue Harbor Inc', 'bh'],
    people: ['Will Okafor'],
    facts: [
      'Invoices go to Priya at the end of the month. We sell SaaS to the CFO in 2026, in small steps.',
      '财务联系人是王小明，合同由李总审批，年度预算 80万。每周五交周报，附一张图表。',
    ],
    conversation: [
      'See https://www.youtube.com/watch?v=abcdef123 and https://wiki.harbor.example',
      '下个季度我们打算悄悄收购那家做物流的小公司',
    ],
  };
  for (const [text, leak] of [
    ['blue-harbor-report\nSum.', 'name'],
    ['r\n按星河的格式写。', 'name'],
    ['r\nAsk Okafor.', 'name'],
    ['r\nPriya signs it.', 'fact'],
    ['priya-report\nSum.', 'fact'],
    ['r\n抄送王小明。', 'fact'],
    ['r\n请李总确认。', 'fact'],
    ['r\n不超过80万。', 'fact'],
    ['r\nOpen https://wiki.harbor.example/a.', 'contact'],
    ['r\nLike https://www.youtube.com/watch?v=abcdef123.', 'contact'],
    ['r\n例如：我们打算悄悄收购那家做物流的小公司', 'quote'],
    ['r\nIt will list the Steps at the end of the post, for a SaaS CFO in 2026.', undefined],
    ['r\nTake a link on https://www.youtube.com.', undefined],
    ['r\n每周五整理周报，配一张图表，核对预算。', undefined],
  ])
    assert.equal(leakIn(text, '', particulars), leak, text);
  assert.equal(leakIn('r\nPriya signs it.', 'Priya reads it.', particulars), undefined);
});
