// A space is a Honcho workspace with one peer of the same name. A batch is a session.
import { Honcho } from '@honcho-ai/sdk';
import { ignoreNotFound, type MemoryProvider, type SdkOptions } from './provider.ts';

const TIMEOUT_MS = 30_000;

export async function open({ url, key, signal }: SdkOptions): Promise<MemoryProvider> {
  function workspace(workspaceId: string): Honcho {
    const honcho = new Honcho({ baseURL: url, apiKey: key, workspaceId, maxRetries: 0, timeout: TIMEOUT_MS });
    // Only the SDK's lowest layer takes a signal. It never removes its listener, so each request has its own.
    const request = honcho.http.request.bind(honcho.http);
    honcho.http.request = async (method, path, options) => {
      signal.throwIfAborted();
      return request(method, path, { ...options, signal: AbortSignal.any([signal]) });
    };
    return honcho;
  }

  return {
    async add(space, { source, texts }) {
      const honcho = workspace(space);
      const peer = await honcho.peer(space);
      const session = await honcho.session(source);
      await session.addMessages(texts.map((text) => peer.message(text)));
    },
    async search(space, query, limit) {
      const honcho = workspace(space);
      const [conclusions, messages] = await Promise.all([
        honcho.peer(space).then((peer) => peer.conclusions.query(query, Math.ceil(limit / 2))),
        honcho.search(query, { limit }),
      ]);
      return [
        ...conclusions.map((one) => ({ text: one.content, space: one.observedId, source: one.sessionId })),
        ...messages.map((one) => ({ text: one.content, space: one.workspaceId, source: one.sessionId })),
      ];
    },
    async erase(space) {
      const honcho = workspace(space);
      // A workspace with sessions cannot be deleted. Deleting them shifts the pages, so all are listed first.
      const sessions = await (await honcho.sessions({ size: 100 })).toArray();
      for (const session of sessions) await session.delete().catch(ignoreNotFound);
      await honcho.deleteWorkspace(space).catch(ignoreNotFound);
    },
    check: async () => void (await workspace('steward').workspaces({ size: 1 })),
  };
}
