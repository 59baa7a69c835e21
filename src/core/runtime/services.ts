import type { PlatformAdapter } from '../chat/platform.ts';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import type { Queue } from '../queue/queue.ts';
import type { ClientContext } from '../tools/tool.ts';
import type { Platform } from '../util/ids.ts';
import type { Log } from '../util/log.ts';

/** What the worker and its parts depend on. */
export interface Services {
  registry: ClientRegistry;
  queue: Queue;
  channels: ReadonlyMap<Platform, PlatformAdapter>;
  contextFor(client: Client): ClientContext;
  log: Log;
}
