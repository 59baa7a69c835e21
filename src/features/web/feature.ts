import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { webTools } from './tools.ts';

export const webFeature = ({ clock }: FeatureOptions): Feature => ({
  name: 'web',
  data: 'none',
  ...webTools(clock),
});
