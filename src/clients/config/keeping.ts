import type { Backups, Retention } from '../settings.ts';
import { field, freeText, number, section } from './fields.ts';

const count = number('a whole number, 1 or more', (value) => Number.isSafeInteger(value) && value >= 1);
const optional = field<number | undefined>(count, undefined);

export const retention = section<Retention>({
  days: optional,
  history_days: optional,
  transcript_days: optional,
  run_days: optional,
  case_days: optional,
  file_days: optional,
});

export const backups = section<Backups>({
  every_hours: optional,
  keep: field(count, 7),
  folder: field(freeText, 'backups'),
});
