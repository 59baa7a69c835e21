// Converts between a time zone's wall clock and real time.
import { DAY, localTime, MINUTE } from './clock.ts';
import { UserError } from './errors.ts';

export const offsetAt = (at: number, zone: string): number =>
  Date.parse(`${localTime(at, zone).replace(' ', 'T')}Z`) - Math.floor(at / MINUTE) * MINUTE;

/** The instants with this wall time, in order. `skipped` is the one to use if daylight saving skips it. */
export function instantsOf(wall: number, zone: string): { shown: number[]; skipped: number } {
  const [before, after] = [offsetAt(wall - DAY, zone), offsetAt(wall + DAY, zone)];
  const shown = [...new Set([wall - before, wall - after])].filter((at) => at + offsetAt(at, zone) === wall);
  return { shown: shown.sort((a, b) => a - b), skipped: wall - before };
}

/** Parses an ISO time. Without an offset it is wall time in `zone`. */
export function parseZonedTime(written: string, zone: string): number {
  const [, day, time = '00:00', offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(written.trim()) ?? [];
  const wall = Date.parse(`${day}T${time}Z`);
  const at = offset ? Date.parse(`${day}T${time}${offset.toUpperCase()}`) : wall;
  if (Number.isNaN(at) || !new Date(wall).toISOString().startsWith(`${day}`)) {
    throw new UserError(`"${written}" is not a time. Write it as 2027-03-01T09:00, with an offset if you like.`);
  }
  if (offset) return at;
  const { shown, skipped } = instantsOf(wall, zone);
  return shown[0] ?? skipped;
}
