import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { providerConnections } from './connections.ts';
import { repairWaits, retireSpaces, sendSoon, spacesHolding } from './spaces.ts';

export function memoryProvidersFeature(options: FeatureOptions): Feature {
  const connections = providerConnections(options);
  return {
    name: 'memory-providers',
    data: {
      forget: async () => (await import('./forget.ts')).forget,
      retain: { historyExpired: sendSoon },
      eraseClient: { external: async (...args) => (await import('./erase-client.ts')).eraseAtProvider(...args) },
    },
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
        async run({ client, search, log }, _, signal) {
          const { syncProviders } = await import('./sync.ts');
          await syncProviders({ client, connect: connections.connectMemory, signal }, search, log);
        },
      },
    ],
  };
}
