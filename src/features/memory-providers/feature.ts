import { gt } from 'drizzle-orm';
import type { Feature, FeatureOptions } from '../../core/feature.ts';
import { providerConnections } from './connections.ts';
import { memoryProvidersData } from './data.ts';
import { retireSpaces, sendSoon, spacesHolding } from './spaces.ts';
import { providerSpaces } from './tables.ts';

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
      clockWentBack({ db, clock }) {
        db.update(providerSpaces).set({ dueAt: clock.now() }).where(gt(providerSpaces.dueAt, clock.now())).run();
      },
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
