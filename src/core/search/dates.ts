// Reads dates such as "last week" from a query. All arithmetic is in wall time: the zone's clock read as if it were
// UTC, where every day has 24 hours.

import { DAY, HOUR, localTime } from '../util/clock.ts';
import { offsetAt } from '../util/zoned-time.ts';

/** `from` is inside the range and `to` is just past it. */
export interface TimeRange {
  from: number;
  to: number;
  /** The query without its date words. */
  rest: string;
  /** Counted from now, as "last week" is and "in May" is not. */
  relative: boolean;
}

/** The instant at which the zone's clock shows `wall`. A repeated time gives the first, and a skipped one moves on. */
export function instantOf(wall: number, timezone: string): number {
  const [before, after] = [offsetAt(wall - DAY, timezone), offsetAt(wall + DAY, timezone)];
  if (before === after) return wall - before;
  return wall - ([before, after].find((offset) => offsetAt(wall - offset, timezone) === offset) ?? before);
}

/** The day's start in wall time, or undefined when the calendar has no such day. January is 1. */
export function dayOf(year: number, month: number, day: number): number | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : undefined;
}

export const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const WEEKDAYS = 'monday|tuesday|wednesday|thursday|friday|saturday|sunday';
const COUNTS = 'one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve';

/** Parses digits, Chinese numerals, an English count or a month's name. */
export function numberOf(written: string): number {
  const word = written.toLowerCase();
  const month = MONTH.split('|').findIndex((name) => name.slice(0, 3) === word.slice(0, 3));
  if (month >= 0) return month + 1;
  if (/^[a-z]/.test(word))
    return /few/.test(word) ? 3 : /couple/.test(word) ? 2 : COUNTS.split('|').indexOf(word) + 1 || 1;
  const digits = word.replace(
    /[^\d十]/g,
    (one) => `${{ 两: 2, 几: 3, 〇: 0 }[one] ?? '零一二三四五六七八九'.indexOf(one)}`,
  );
  return Number(digits.replace(/^(\d?)十(\d?)$/, (_, tens, ones) => `${tens || 1}${ones || 0}`));
}

type Span = [from: number, to: number];
type Parts = Partial<Record<string, string>>;
type Reader = (parts: Parts, today: number) => Span | undefined;

const UNITS = {
  day: /day|天|日/i,
  week: /week|周|星期|礼拜/i,
  month: /month|月/i,
  quarter: /quarter|季/i,
  year: /year|年/i,
};
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
type Unit = keyof typeof UNITS;
const unitOf = (word = ''): Unit => (Object.keys(UNITS) as Unit[]).find((unit) => UNITS[unit].test(word)) ?? 'day';
const days = (from: number, count = 1): Span => [from, from + count * DAY];
const weekdayOf = (day: number) => (new Date(day).getUTCDay() + 6) % 7;

/** The calendar's day, week (from Monday), month, quarter or year that lies `back` before today's. */
function period(unit: Unit, back: number, today: number): Span {
  if (unit === 'day') return days(today - back * DAY);
  if (unit === 'week') return days(today - (weekdayOf(today) + 7 * back) * DAY, 7);
  const [size, year, month] = [MONTHS_IN[unit], new Date(today).getUTCFullYear(), new Date(today).getUTCMonth()];
  const first = month - (month % size) - back * size;
  return [Date.UTC(year, first), Date.UTC(year, first + size)];
}

function stepsBack(word = ''): number {
  if (/大前/.test(word)) return 3;
  if (/before|上上|前/i.test(word)) return 2;
  return /last|previous|past|yester|上|昨|去/i.test(word) ? 1 : 0;
}

const named: Reader = ({ which, unit }, today) => period(unitOf(unit), stepsBack(which), today);

const night: Reader = ({ which }, today) => {
  const day = today - stepsBack(which) * DAY;
  return [day + 18 * HOUR, day + 30 * HOUR];
};

const ago: Reader = ({ count = '1', unit: word }, today) => {
  const [unit, back] = [unitOf(word), numberOf(count)];
  if (/few|couple|几/i.test(count)) return [period(unit, 2 * back, today)[0], period(unit, 1, today)[1]];
  return unit === 'week' ? days(today - (7 * back + 3) * DAY, 7) : period(unit, back, today);
};

const recent: Reader = ({ count = '1', unit: word }, today) => {
  const [unit, back] = [unitOf(word), count === '半' ? 0.5 : numberOf(count)];
  const length = unit === 'day' ? 1 : unit === 'week' ? 7 : (MONTHS_IN[unit] * 365.25) / 12;
  return [today - Math.ceil(back * length) * DAY, today + DAY];
};

/** With `week`, that day of a calendar week. Else its latest occurrence, which for "last" is not today. */
const weekday: Reader = ({ name = '', which, week }, today) => {
  const isWeekend = /weekend|末/i.test(name);
  const known = Math.max(
    WEEKDAYS.split('|').indexOf(name.toLowerCase()),
    '一二三四五六日'.indexOf(name.replace('天', '日')),
  );
  const [index, length] = isWeekend ? [5, 2] : [known, 1];
  if (week) return days(period('week', stepsBack(week), today)[0] + index * DAY, length);
  const since = (weekdayOf(today) - index + 7) % 7;
  return days(today - (since < length && stepsBack(which) ? since + 7 : since) * DAY, length);
};

const calendar: Reader = ({ year, month, day, which, lastMonth, whichMonth }, today) => {
  const base = new Date(period('month', stepsBack(whichMonth), today)[0]);
  const inYear = (number: number): Span | undefined => {
    if (!month && !day) return [Date.UTC(number, 0), Date.UTC(number + 1, 0)];
    const index = month ? numberOf(month) : base.getUTCMonth() + 1;
    const from = dayOf(number, index, day ? numberOf(day) : 1);
    return from === undefined ? undefined : day ? days(from) : [from, Date.UTC(number, index)];
  };
  if (year) return inYear(numberOf(year));
  if (which || whichMonth) return inYear(base.getUTCFullYear() - stepsBack(which));
  // A 29 February may lie eight years back.
  const spans = Array.from({ length: 9 }, (_, back) => inYear(base.getUTCFullYear() - back));
  return spans.find((span) => span && span[lastMonth ? 1 : 0] <= today);
};

const M = `(?<month>${MONTH})`;
const D = '(?<day>\\d{1,2})(?:st|nd|rd|th)?';
const Y = '(?<year>(?:19|20)\\d\\d)';
const OF_YEAR = `\\.?(?:, ?| | of )(?:${Y}|(?<which>last|this) year)`;
const N = `(?<count>\\d{1,3}|${COUNTS}|an?|(?:a )?few|(?:a )?couple(?: of)?)`;
const U = '(?<unit>day|week|month|quarter|year)';
const LEADS =
  '(?<=\\b(?:in|during|since|before|after|until|between|throughout|early|late|mid|(?:end|start|beginning|week) of)[ -])';
/** Rejects "may" and "march" as verbs, as in "signing in may fail". */
const NOT_A_VERB = `(?<!\\b(?:may|march)(?= (?!(?:about|and|at|by|did|for|from|i|in|on|or|that|the|to|was|we|wh\\w+|with)\\b)[a-z]))`;
const ZH_N = '[\\d一二两三四五六七八九十]{1,3}';
const ZH_U = '(?<unit>天|周|星期|礼拜|(?<=个)月|季度|年)';
const ZH_WEEK = '(?:周|星期|礼拜)';
const ZH_WHICH = '(?<![马晚早线加网])上上?|这|(?<![版成基日脚文样])本';
const ZH_YEAR =
  '(?:(?<year>(?:19|20)\\d\\d|[一二][九〇零][〇零一二三四五六七八九]{2}) ?|(?<which>(?<![如至])今|(?<![过失])去|大?(?<![以之从目提当])前))年';
const ZH_DAY = `(?<day>${ZH_N}) ?[日号]`;

const RULES: [pattern: string, read: Reader][] = [
  ['(?<which>(?:the )?day before yesterday|yesterday|today|tonight|this (?:morning|afternoon|evening))', named],
  [`(?<which>this|last|(?:the )?previous) ${U}(?! of)`, named],
  [`the ${U} (?<which>before last)`, named],
  ['(?<which>last night|yesterday (?:evening|night))', night],
  [`${N} ${U}s? ago`, ago],
  [`(?:(?:the |this )?past|the last) ${U}(?! of)`, recent],
  [`(?:the )?(?:past|last) ${N} ${U}s?(?! of)`, recent],
  [
    `(?:(?<which>last|this past|the) |(?<week>this) )?(?<name>${WEEKDAYS}|(?<=(?:last|past|this|(?:over|at|on) the) )weekend)`,
    weekday,
  ],
  [`(?<name>${WEEKDAYS}) (?:of )?(?<week>last|this) week`, weekday],
  [`(?<week>last|this) week,? (?:on )?(?<name>${WEEKDAYS})`, weekday],
  [`(?<![\\w/.-])${Y}([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)(?![\\d/-])`, calendar],
  [`(?<![\\w/.-])${Y}[-/](?<month>\\d\\d)(?![\\w/-])`, calendar],
  [`(?:(?:${WEEKDAYS}),? )?(?:the )?${D}(?: of)? ${M}(?:${OF_YEAR}|${NOT_A_VERB})`, calendar],
  [
    `(?:(?:${WEEKDAYS}),? )?(?!^may \\d+ [a-z]+ (?![a-z]* ?(?:we|i)\\b))${M}\\.? (?:the )?${D}(?![:%]|\\.\\d)(?:${OF_YEAR})?`,
    calendar,
  ],
  [`${M}${OF_YEAR}`, calendar],
  [`${LEADS}${M}(?!['’]s)${NOT_A_VERB}`, calendar],
  [`(?<lastMonth>last) ${M}`, calendar],
  [`(?<which>this) ${M}${NOT_A_VERB}`, calendar],
  // Which months a season has depends on the hemisphere, so it stands for its year.
  [`(?<=\\b(?:spring|summer|autumn|fall|winter) (?:of )?)${Y}`, calendar],
  [`${LEADS}${Y}(?![-/.,]\\d| (?!was\\b)[a-z]{2,}s\\b)`, calendar],
  ['(?<which>(?<![如至])今|昨|大?(?<![以之从目提当])前)(?:天|(?<!前)日|早|(?<=今)晚)', named],
  ['(?<which>昨|(?<![以之从目提当])前)(?:天晚上|晚|夜)', night],
  [`(?<which>${ZH_WHICH})一?个?(?<unit>${ZH_WEEK}|月|季度)`, named],
  [`(?<count>${ZH_N}|几) ?个?多?${ZH_U}[之以]?前`, ago],
  [`(?:最近|过去|近|前|这(?!一))的? ?(?<count>${ZH_N}|几|半) ?个?${ZH_U}`, recent],
  [
    `(?:(?<week>${ZH_WHICH})个?|(?<![\\d一两二三四几]))${ZH_WEEK}(?<name>[一二三四五六日天末])(?![次些起下共])`,
    weekday,
  ],
  [`(?:${ZH_YEAR}的? ?)?(?<![\\d十])(?<month>${ZH_N}) ?月(?:份| ?${ZH_DAY}|(?!天))`, calendar],
  [`(?<whichMonth>${ZH_WHICH})个?月的? ?${ZH_DAY}`, calendar],
  [ZH_YEAR, calendar],
];

/** Built on first use. Chinese has no word breaks, so only Latin letters and digits can continue a word. */
let rules: [RegExp, Reader][] | undefined;
const EDGE = '(?:(?<![a-z\\d])|(?![a-z\\d]))';

/** Future and recurring dates are a message's subject, not the time when it was written. */
const NOT_PAST = new RegExp(
  `\\b(?:(?:${WEEKDAYS}|(?:${D} )?(?:${MONTH})(?: \\d\\d?(?:st|nd|rd|th)?)?),? (?:of )?)?(?:next|coming|every|each) (?:week,? (?:on )?)?\\w+|` +
    `(?:[明后每]年|(?<![一以线私])下+个?|每个?)的?(?:${ZH_WEEK}.|(?:${ZH_N})?月(?:${ZH_N}[日号])?)`,
  'gi',
);
const PREPOSITION =
  /(?:\b(since|before|prior to|until|after|between|from|in|on|during|over|at|within)|(自从|自|从|(?<![现正实存])在)) ?$/i;
const POSTPOSITION = /^(?:['’]s\b| ?(以来|[之以]前|[之以]后|期间)?(?:的时候|的)?)/;

interface Found {
  start: number;
  end: number;
  span: Span;
  relative: boolean;
}

/** In text order. Where two matches overlap the longer wins, even if it is not a valid date. */
function datesIn(text: string, today: number): Found[] {
  rules ??= RULES.map(([pattern, read]) => [new RegExp(`${EDGE}(?:${pattern})${EDGE}`, 'gi'), read]);
  const masked = text.replace(NOT_PAST, (words) => '\0'.repeat(words.length));
  const matches = rules.flatMap(([pattern, read]) => [...masked.matchAll(pattern)].map((match) => ({ match, read })));
  const taken = new Uint8Array(text.length);
  const found: Found[] = [];
  for (const { match, read } of matches.sort((a, b) => b.match[0].length - a.match[0].length)) {
    const [start, end, parts] = [match.index, match.index + match[0].length, match.groups ?? {}];
    if (taken.subarray(start, end).includes(1)) continue;
    taken.fill(1, start, end);
    const span = read(parts, today);
    const relative = read !== calendar || Boolean(parts.which ?? parts.whichMonth ?? parts.lastMonth);
    if (span && span[0] < today + DAY) found.push({ start, end, span, relative });
  }
  return found.sort((a, b) => a.start - b.start);
}

/** When the messages that a query asks for were written, if it says so. Several dates give the range over them all. */
export function timeRangeOf(query: string, now: number, timezone: string): TimeRange | undefined {
  const text = query.replace(/[０-９]/g, (digit) => digit.normalize('NFKC')).replace(/\s+/g, ' ');
  let today: number;
  try {
    today = Date.parse(localTime(now, timezone).slice(0, 10));
  } catch {
    return undefined;
  }
  const found = datesIn(text, today);
  if (found.length === 0) return undefined;
  let [from, to] = [Math.min(...found.map(({ span }) => span[0])), Math.max(...found.map(({ span }) => span[1]))];
  let [rest, position] = ['', 0];
  for (const { start, end } of found) {
    const before = text.slice(position, start);
    const [leading = '', trailing = ''] = [PREPOSITION.exec(before)?.[0], POSTPOSITION.exec(text.slice(end))?.[0]];
    const kept = before.slice(0, before.length - leading.length);
    if (position === 0 || !/^ ?(?:and|to|[-–~到至和])? ?$/i.test(kept)) rest += `${kept} `;
    position = end + trailing.length;
    if (found.length > 1) continue;
    const words = leading + trailing;
    if (/since|自|以来/i.test(words)) to = today + DAY;
    else if (/before|prior|until|前/i.test(words)) [from, to] = [0, /until/i.test(words) ? to : from];
    else if (/after|后/i.test(words)) [from, to] = [to, today + DAY];
  }
  const range = { from: from > 0 ? instantOf(from, timezone) : 0, to: instantOf(to, timezone) };
  if (!(range.from < range.to && range.from <= now)) return undefined;
  rest = `${rest}${text.slice(position)}`.replace(/ +/g, ' ').replace(/ (?=[?.,!？。，！](?: |$))/g, '');
  return { ...range, rest: rest.replace(/^[ ,，]+| $/g, ''), relative: found.some(({ relative }) => relative) };
}
