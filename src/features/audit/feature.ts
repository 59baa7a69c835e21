import type { Feature } from '../../core/feature.ts';
import { HOUR, SECOND } from '../../core/util/clock.ts';
import { reportIfDue } from './weekly.ts';

export const auditFeature: Feature = {
  name: 'audit',
  data: 'none',
  periodic: [{ everyMs: HOUR, firstAfterMs: SECOND, run: ({ app, closing }) => reportIfDue(app, closing) }],
};
