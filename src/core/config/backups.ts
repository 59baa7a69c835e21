import { count, field, freeText, number, optional, section } from './fields.ts';
import type { Backups, Retention } from './settings.ts';

export const retention = section<Retention>({
  days: optional(count),
  history_days: optional(count),
  transcript_days: optional(count),
  run_days: optional(count),
  case_days: optional(count),
  file_days: optional(count),
});

/** Zero means that scheduled backups are off. */
export const backupHours = ({ every_hours = 24 }: Backups): number => every_hours;

export const backups = section<Backups>({
  every_hours: optional(number('a whole number, or 0 for none', (value) => Number.isSafeInteger(value) && value >= 0)),
  keep: field(count, 7),
  folder: field(freeText, 'backups'),
});
