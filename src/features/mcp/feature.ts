import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { mcpTools } from './tools.ts';

export const mcpFeature = (options: FeatureOptions): Feature => ({
  name: 'mcp',
  data: 'none',
  ...mcpTools(options),
});
