import type { Backups, Retention } from '../settings.ts';
import { count, field, freeText, optional, section } from './fields.ts';

export const retention = section<Retention>({
  days: optional(count),
  history_days: optional(count),
  transcript_days: optional(count),
  run_days: optional(count),
  case_days: optional(count),
  file_days: optional(count),
});

export const backups = section<Backups>({
  every_hours: optional(count),
  keep: field(count, 7),
  folder: field(freeText, 'backups'),
});
