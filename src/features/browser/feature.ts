import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { browserTools } from './tools.ts';

export const browserFeature = ({ clock }: FeatureOptions): Feature => ({
  name: 'browser',
  doctor: async ({ home, settings }) => (await import('./doctor.ts')).browserFindings(home, settings),
  data: 'none',
  ...browserTools(clock),
});
