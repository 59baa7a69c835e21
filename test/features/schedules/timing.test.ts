import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { DAY, HOUR, MINUTE } from '../../../src/core/util/clock.ts';
import { parseZonedTime } from '../../../src/core/util/zoned-time.ts';
import { checkZone, nextAfter, nextFirings } from '../../../src/features/schedules/timing.ts';

const ZONES = [
  'Australia/Lord_Howe',
  'America/Santiago',
  'America/Havana',
  'Europe/London',
  'America/New_York',
  'Pacific/Chatham',
  'Antarctica/Troll',
  'America/Nuuk',
  'Africa/Cairo',
];

/** What the zone's clock shows, as if it were a time in UTC. */
function wallClock(timeZone) {
  const numeric = Object.fromEntries(['year', 'month', 'day', 'hour', 'minute'].map((part) => [part, 'numeric']));
  const format = new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...numeric });
  return (at) => {
    const [month, day, year, hour, minute] = format.format(at).match(/\d+/g).map(Number);
    return Date.UTC(year, month - 1, day, hour, minute);
  };
}

/** Every minute of the four days around each clock change of 2027. */
const changes = ZONES.flatMap((zone) => {
  const read = wallClock(zone);
  const days = Array.from({ length: 365 }, (_, day) => Date.UTC(2027, 0, 1 + day));
  return days
    .filter((day) => read(day + DAY) - read(day) !== DAY)
    .map((day) => {
      const instants = Array.from({ length: 4 * 24 * 60 }, (_, minute) => day - DAY + minute * MINUTE);
      return { zone, minutes: instants.map((at) => ({ at, wall: read(at) })) };
    });
});

/** Someone watches the clock, and acts on each matching time that is new to them, or that the clock jumped over. */
function watch(minutes, matches, everyHour) {
  const fired = new Set<number>();
  let latest = minutes[0].wall - MINUTE;
  for (const { at, wall } of minutes) {
    if (matches(wall) && (everyHour || wall > latest)) fired.add(at);
    for (let lost = latest + MINUTE; !everyHour && lost < wall; lost += MINUTE)
      if (matches(lost)) fired.add(at + lost - latest - MINUTE);
    latest = Math.max(latest, wall);
  }
  return [...fired].sort((a, b) => a - b);
}

test('around clock changes, firings are those of someone who watches the clock', () => {
  assert.equal(changes.length, 2 * ZONES.length);
  const some = (values) => fc.uniqueArray(values, { minLength: 1, maxLength: 3 });
  const orAny = (values) => fc.option(some(values), { freq: 4 });
  const cron = fc.tuple(
    some(fc.oneof(fc.constantFrom(0, 15, 30, 45), fc.nat(59))),
    orAny(fc.constantFrom(22, 23, 0, 1, 2, 3, 4, 9)),
    fc.option(some(fc.constantFrom(4, 5, 6, 0, 1)), { freq: 2 }),
  );
  for (const { zone, minutes } of changes) {
    const agrees = ([mins, hours, weekdays], start) => {
      const expression = `${mins} ${hours ?? '*'} * * ${weekdays ?? '*'}`;
      const matches = (wall) => {
        const date = new Date(wall);
        const fits = (wanted, value) => wanted?.includes(value) ?? true;
        return fits(mins, date.getUTCMinutes()) && fits(hours, date.getUTCHours()) && fits(weekdays, date.getUTCDay());
      };
      const all = watch(minutes, matches, !hours);
      const change = minutes.find(({ wall }, index) => index && wall - minutes[index - 1].wall !== MINUTE).at;
      // From the day before, and from a restart close to the change.
      for (const from of [change - (hours ? 20 : 3) * HOUR, change + start]) {
        const expected = all.filter((at) => at > from).slice(0, 14);
        assert.deepEqual(
          nextFirings({ cron: expression }, zone, from, expected.length),
          expected,
          `${zone} ${expression}`,
        );
      }
    };
    fc.assert(fc.property(cron, fc.integer({ min: -2 * HOUR, max: 2 * HOUR }), agrees), { seed: 6, numRuns: 12 });
  }
});

test('intervals keep their beat, single times are read on the clock of the zone, and mistakes are named', () => {
  const every = { everyMs: 5 * MINUTE, from: 1000 };
  assert.equal(nextAfter(every, 'UTC', 1000), 1000 + 5 * MINUTE);
  assert.equal(nextAfter(every, 'UTC', 2 * HOUR + 1000), 2 * HOUR + 1000 + 5 * MINUTE);
  for (const [written, utc] of [
    ['2027-03-28T01:30', '2027-03-28T01:30Z'],
    ['2027-10-31 01:30', '2027-10-31T00:30Z'],
    ['2027-07-01T09:00+08:00', '2027-07-01T01:00Z'],
  ])
    assert.equal(parseZonedTime(written, 'Europe/London'), Date.parse(utc));
  for (const time of ['2027-02-30T09:00', 'tomorrow'])
    assert.throws(() => parseZonedTime(time, 'UTC'), new RegExp(time));
  for (const zone of ['Mars/Olympus', 'CST']) assert.throws(() => checkZone(zone), new RegExp(zone));
  for (const cron of ['61 * * * *', '0 9 * *', '0 0 31 2 *', 'H 9 * * *', '每天九点'])
    assert.throws(
      () => nextAfter({ cron }, 'UTC', 0),
      (error: Error) => error.message.includes(`"${cron}"`),
    );
});
