import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { providerConnections } from './connections.ts';

export function memoryProvidersFeature(options: FeatureOptions): Feature {
  const connections = providerConnections(options);
  return {
    name: 'memory-providers',
    ...connections,
    jobs: [
      {
        kind: 'provider',
        run: async ({ client, search, log }, _, closing) =>
          (await import('./sync.ts')).syncProviders(
            { client, connect: connections.connectMemory, closing },
            search,
            log,
          ),
      },
    ],
  };
}
