import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { browserTools } from './tools.ts';

export const browserFeature = ({ clock }: FeatureOptions): Feature => ({
  name: 'browser',
  data: 'none',
  ...browserTools(clock),
});
