// A space is a Mem0 user.
import { ignoreNotFound, type MemoryProvider, type SdkOptions } from './provider.ts';

export async function open({ url, key = '', signal }: SdkOptions): Promise<MemoryProvider> {
  // The SDK reads this once, as it loads.
  process.env.MEM0_TELEMETRY = 'false';
  const { MemoryClient } = await import('mem0ai');

  class Mem0 extends MemoryClient {
    /** The constructor pings to learn whose key it is, and prints any failure. */
    override async ping(): Promise<void> {}

    check = () => super.ping();

    /** The SDK takes no signal, and would wait for ever. */
    override _fetchRawJson(address: string, options: RequestInit) {
      const answer = super._fetchRawJson(address, { ...options, signal });
      if (options.method !== 'DELETE') return answer;
      // The SDK treats an empty response as a failure, and hides the 404 for a user that is already deleted.
      return answer.catch((error: unknown) => (error instanceof SyntaxError ? undefined : ignoreNotFound(error)));
    }
  }

  const mem0 = new Mem0({ apiKey: key, host: url });
  const spaceOf = (memory: { userId?: string; metadata?: { space?: unknown } | null }) =>
    memory.userId ?? memory.metadata?.space;
  return {
    async add(space, { source, texts }) {
      const messages = texts.map((content) => ({ role: 'user' as const, content }));
      await mem0.add(messages, { userId: space, metadata: { space, source } });
    },
    async search(space, query, limit) {
      const { results } = await mem0.search(query, { filters: { user_id: space }, topK: limit });
      return results.map((one) => ({ text: one.memory ?? '', space: spaceOf(one), source: one.metadata?.source }));
    },
    async erase(space) {
      await mem0.deleteAll({ userId: space });
      // Mem0 deletes in the background, so check that it has finished.
      const { results } = await mem0.getAll({ filters: { user_id: space }, page: 1, pageSize: 100 });
      if (results.some((one) => spaceOf(one) === space)) throw new Error('It is still deleting');
      // The user may have a profile, which is made from the memories.
      await mem0.deleteUsers({ userId: space });
    },
    check: mem0.check,
  };
}
