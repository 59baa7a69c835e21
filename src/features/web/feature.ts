import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { webTools } from './tools.ts';

export const webFeature = ({ clock }: FeatureOptions): Feature => ({
  name: 'web',
  variables: ['BRAVE_API_KEY', 'BRAVE_API_URL'],
  data: 'none',
  ...webTools(clock),
});
