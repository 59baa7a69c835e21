import type { Feature } from '../../core/feature.ts';

export const telemetryFeature: Feature = {
  name: 'telemetry',
};
