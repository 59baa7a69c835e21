import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { providerConnections } from './connections.ts';
import { memoryProvidersData } from './data.ts';
import { repairWaits, retireSpaces, sendSoon, spacesHolding } from './spaces.ts';

export function memoryProvidersFeature(options: FeatureOptions): Feature {
  const connections = providerConnections(options);
  return {
    name: 'memory-providers',
    data: memoryProvidersData,
    on: {
      messagesRead: ({ client }, events) => sendSoon(client, Math.min(...events.map(({ at }) => at))),
      memoryChanged: sendSoon,
      messageEdited(client, { kind, untrusted, audience }) {
        if (kind !== 'asked' || untrusted) return;
        retireSpaces(client, spacesHolding(client, [audience]));
        sendSoon(client);
      },
      clockWentBack: repairWaits,
    },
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
