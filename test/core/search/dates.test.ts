import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { timeRangeOf } from '../../../src/core/search/dates.ts';
import { HOUR, localTime } from '../../../src/core/util/clock.ts';

const ZONE = 'Asia/Shanghai';
/** Thursday 13 June 2024 in Shanghai, and still Wednesday in UTC. */
const NOW = Date.parse('2024-06-13T07:00+08:00');

function read(query: string) {
  const range = timeRangeOf(query, NOW, ZONE);
  const day = (at: number) => (at === 0 ? '' : localTime(at, ZONE).replace(' 00:00', ''));
  return range && `${day(range.from)}..${day(range.to)}`;
}

const RANGES = {
  '2024-06-13..2024-06-14': ['today', 'this morning', 'on Thursday', '今天', 'June 13'],
  '2024-06-12..2024-06-13': ['yesterday', "Yesterday's call", '昨天', 'on Wednesday', 'last Wednesday', '这周三'],
  '2024-06-11..2024-06-12': ['the day before yesterday', '前天'],
  '2024-06-12 18:00..2024-06-13 06:00': ['last night', '昨晚'],
  '2024-06-10..2024-06-11': ['3 days ago', 'three days ago', '三天前', '3天前', '星期一'],
  '2024-06-10..2024-06-17': ['this week', '本周', '这个星期'],
  '2024-06-03..2024-06-10': [
    'last week',
    '上周',
    '上个礼拜',
    'what did we plan last week for next week',
    '上周说下周三做什么',
  ],
  '2024-05-27..2024-06-03': ['上上周', 'the week before last', 'two weeks ago'],
  '2024-06-05..2024-06-06': ['上周三', 'Wednesday last week'],
  '2024-06-06..2024-06-07': ['last Thursday'],
  '2024-06-08..2024-06-10': ['last weekend', 'over the weekend', '上周末'],
  '2024-05-30..2024-06-14': ['in the past two weeks', 'the last 14 days', '最近两周', '过去十四天'],
  '2024-05-01..2024-06-01': ['last month', 'in May', 'in may about pricing', 'last May', '上个月', '五月份', '5月'],
  '2023-12-01..2024-01-01': ['in December', '十二月', '去年12月', '6 months ago'],
  '2023-06-01..2023-07-01': ['last June', 'June last year'],
  '2023-05-01..2023-06-01': ['May 2023', 'in May, 2023', '2023年5月', '2023-05', '二〇二三年五月'],
  '2023-05-08..2023-05-09': [
    '8 May 2023',
    'May 8, 2023',
    'on 8th of May, 2023',
    '2023-05-08',
    '2023/5/8',
    '2023年5月8日',
    'Monday, May 8 2023',
  ],
  '2024-05-03..2024-05-04': [
    '5月3日',
    '五月三号',
    '５月３日',
    'on May 3',
    '3 May',
    '上个月3号',
    '在5月3号，我说了什么',
  ],
  '2023-06-14..2023-06-15': ['June 14', '6月14日'],
  '2024-02-29..2024-03-01': ['Feb 29'],
  '2023-01-01..2024-01-01': ['last year', '去年', 'a year ago'],
  '2022-01-01..2023-01-01': ['in 2022', 'summer 2022', '2022年', '前年'],
  '2024-05-01..2024-06-14': ['since May', '5月以来', 'after April'],
  '..2023-05-08': ['before 8 May 2023', '2023年5月8日之前'],
  '2024-05-03..2024-05-09': ['between May 3 and May 8', '从5月3日到5月8日'],
};

for (const [range, queries] of Object.entries(RANGES)) {
  test(`reads ${queries[0]} and its like`, () => {
    for (const query of queries) assert.equal(read(query), range, query);
  });
}

test('ordinary words, times to come and impossible days give no range', () => {
  const queries = [
    ...['May I see the plan?', 'this may work', 'signing in may fail', 'the march on Rome', 'version 2 may break'],
    ...[
      'May 5 people join?',
      "in May's message",
      'what did April say',
      'in 2000 words',
      'invoice 2023',
      'a weekend trip',
    ],
    ...['tomorrow', 'next week', 'next Friday', 'Friday next week', 'this Friday', 'this weekend', 'in 2031'],
    ...['every Monday', 'on Fridays', 'the last week of the project', '31 February 2023', ''],
    ...[
      '明天',
      '下周三',
      '下个月3号',
      '明年5月',
      '每周三',
      '五月天',
      '三个月的合同',
      '以前天天跑步',
      '线上周会',
      '一周三次',
    ],
  ];
  for (const query of queries) assert.equal(read(query), undefined, query);
});

test('gives the query without its date words, and says whether they count from now', () => {
  const parts = (query: string) => {
    const { rest, relative } = timeRangeOf(query, NOW, ZONE);
    return [rest, relative];
  };
  assert.deepEqual(parts('What did we decide last week?'), ['What did we decide?', true]);
  assert.deepEqual(parts('What did Ann say on 8 May, 2023 about fees'), ['What did Ann say about fees', false]);
  assert.deepEqual(parts('fees between May 3 and May 8'), ['fees', false]);
  assert.deepEqual(parts('上周的报价'), ['报价', true]);
  assert.deepEqual(parts('yesterday'), ['', true]);
});

test('a day on which the clocks change is as long as it really was', () => {
  const hours = (query: string, zone: string) => {
    const { from, to } = timeRangeOf(query, NOW, zone);
    return [new Date(from).toISOString(), (to - from) / HOUR];
  };
  assert.deepEqual(hours('2024-03-31', 'Europe/London'), ['2024-03-31T00:00:00.000Z', 23]);
  assert.deepEqual(hours('2023-11-05', 'America/New_York'), ['2023-11-05T04:00:00.000Z', 25]);
  assert.deepEqual(hours('2023-09-03', 'America/Santiago'), ['2023-09-03T04:00:00.000Z', 23]);
});

test('no query throws, and every range has begun', () => {
  const words = Object.values(RANGES)
    .flat()
    .flatMap((query) => query.split(' '));
  const query = fc.array(fc.oneof(fc.constantFrom(...words, '999', '0', '十十', '年前', 'years'), fc.string()));
  fc.assert(
    fc.property(query, fc.constantFrom(' ', ''), (parts, gap) => {
      const range = timeRangeOf(parts.join(gap), NOW, ZONE);
      assert.ok(!range || (range.from < range.to && range.from <= NOW));
    }),
    { seed: 3, numRuns: 1000 },
  );
  assert.equal(timeRangeOf('today', NOW, 'Nowhere/Land'), undefined);
  assert.equal(timeRangeOf('today', Number.NaN, ZONE), undefined);
});
