import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { mcpCli } from './cli-commands.ts';
import { mcpTools } from './tools.ts';

export const mcpFeature = (options: FeatureOptions): Feature => ({
  name: 'mcp',
  cli: mcpCli,
  data: 'none',
  ...mcpTools(options),
});
