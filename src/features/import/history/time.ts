// Parses the timestamps of chat exports, in English and Chinese.
import { dayOf, instantOf, MONTH, numberOf } from '../../../core/search/dates.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../core/util/clock.ts';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;

export interface TimeOptions {
  /** For a time that names no zone. */
  timezone: string;
  dateOrder?: (typeof DATE_ORDERS)[number];
}

export type TimeFault = 'badDate' | 'ambiguousDate' | 'ambiguousZone';

/** Hours east of UTC. A name with several meanings is read only where `timezone` is one of them. */
const ZONES: Partial<Record<string, number[]>> = {
  ...{ z: [0], ut: [0], utc: [0], gmt: [0], cet: [1], cest: [2], eet: [2], eest: [3], msk: [3], hkt: [8], sgt: [8] },
  ...{ jst: [9], kst: [9], aest: [10], aedt: [11], est: [-5], edt: [-4], cdt: [-5], mst: [-7], mdt: [-6] },
  ...{ pst: [-8], pdt: [-7], cst: [-6, 8], bst: [1, 6], ist: [1, 2, 5.5] },
};

const CLOCK =
  /(?<half>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上)? ?(?<!\d)(?<hour>\d\d?)(?:[:时点](?:(?<minute>\d\d?)分?|(?<thirty>半))?(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?秒?)?|(?:\.(?<dotted>\d\d))?(?= ?[ap]\.?m\b))(?: ?(?<meridiem>[ap])\.?m\b\.?)?/;
const ZONE = new RegExp(
  `^ ?(?:(${Object.keys(ZONES).join('|')})(?![a-z]))? ?(?:([+-])(\\d\\d?)(?::?([0-5]\\d))?(?!\\d))?(?: ?\\(.*\\)|\\[.*\\])?`,
);
const FILLER =
  /\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|on|at|of|the)\b|(?<=\d)(?:st|nd|rd|th|t)\b|(?:星期|周|礼拜)[一二三四五六日天]/g;
const MONTH_NAME = new RegExp(`^(?:${MONTH})$`);
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?)?(?=$|[z+-]|(?<=t\d{6})\.)/;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

function fromNumber(text: string, { timezone }: TimeOptions): number | TimeFault {
  const value = Number(text);
  // A spreadsheet counts days. Otherwise it is a Unix time from 1973 to 2100, whose unit follows from its size.
  if (value > 30_000 && value < 73_000) {
    return instantOf(SPREADSHEET_EPOCH + Math.round((value * DAY) / SECOND) * SECOND, timezone);
  }
  const at = [value * 1e3, value, value / 1e3, value / 1e6].find((ms) => ms >= 1e11 && ms < 4.1e12);
  return at === undefined ? 'badDate' : Math.round(at);
}

function readDay(text: string, order: TimeOptions['dateOrder']): number | TimeFault {
  const parts = text.replace(FILLER, ' ').match(/\d+|[a-z]+|[〇零一二三四五六七八九十]+|[^\s,./\-年月日号()]/g) ?? [];
  if (
    parts.length !== 3 ||
    parts.some((part) => !/^[\d〇零一二三四五六七八九十]/.test(part) && !MONTH_NAME.test(part))
  ) {
    return 'badDate';
  }
  const [first = 0, second = 0, third = 0] = parts.map(numberOf);
  const named = parts.findIndex((part) => MONTH_NAME.test(part));
  const day = (year: number, month: number, date: number) => {
    const full = year < 100 ? year + (year < 70 ? 2000 : 1900) : year;
    return full >= 1970 && full < 2100 ? dayOf(full, month, date) : undefined;
  };
  const [ymd, dmy, mdy] = [day(first, second, third), day(third, second, first), day(third, first, second)];
  const readings =
    first > 31 || text.includes('年')
      ? [ymd]
      : ([[mdy], [dmy], []][named] ?? (order ? [{ dmy, mdy }[order]] : [dmy, mdy, ymd]));
  const [only = 'badDate', other] = new Set(readings.filter((reading) => reading !== undefined));
  return other === undefined ? only : 'ambiguousDate';
}

function readClock(parts: Partial<Record<string, string>>): number | undefined {
  const { half = '', meridiem, thirty, dotted, second = 0, fraction = '' } = parts;
  let hour = Number(parts.hour ?? 0);
  const minute = Number(parts.minute ?? dotted ?? (thirty ? 30 : 0));
  if (hour === 12 && half === '晚上') hour = 24;
  else if (hour === 12 && (meridiem === 'a' || /凌晨|上午/.test(half))) hour = 0;
  else if (hour < 12 && (meridiem === 'p' || /下午|晚/.test(half) || (half === '中午' && hour < 3))) hour += 12;
  if (hour > (half || minute === 0 ? 24 : 23) || minute > 59 || Number(second) > 60) return undefined;
  return hour * HOUR + minute * MINUTE + Number(second) * SECOND + Number(fraction.padEnd(3, '0').slice(0, 3));
}

/** `Date.parse` is no help here: it reads the machine's zone, guesses the order, and finds a date in "room 5". */
export function readTime(written: string, options: TimeOptions): number | TimeFault {
  if (written.length > 100) return 'badDate';
  const text = written
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/\p{Pd}|−/gu, '-')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(
      COMPACT,
      (_, y, m, d, hour = '00', minute = '00', second = '00') => `${y}-${m}-${d} ${hour}:${minute}:${second}`,
    );
  if (/^\d+(?:\.\d+)?(?:e\+?\d+)?$/.test(text)) return fromNumber(text, options);

  const clock = CLOCK.exec(text);
  const after = clock ? text.slice(clock.index + clock[0].length) : '';
  const [zone = '', name, sign, hours, minutes = 0] = ZONE.exec(after) ?? [];
  const day = readDay(`${text.slice(0, clock?.index)} ${after.slice(zone.length)}`, options.dateOrder);
  const time = readClock(clock?.groups ?? {});
  if (time === undefined || Number(hours) > 14) return 'badDate';
  if (typeof day === 'string') return day;
  const wall = day + time;
  if (sign) return wall - Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  const meanings = ZONES[name ?? '']?.map((east) => wall - east * HOUR);
  if (meanings?.length === 1) return meanings[0] ?? 'badDate';
  const local = instantOf(wall, options.timezone);
  return !meanings || meanings.includes(local) ? local : 'ambiguousZone';
}
