// A space is a Letta archive. No agent is made, so no model runs there.
import { Letta } from '@letta-ai/letta-client';
import { ignoreNotFound, type MemoryProvider, type SdkOptions } from './provider.ts';

export async function open({ url, key, embedding, signal }: SdkOptions): Promise<MemoryProvider> {
  const letta = new Letta({ baseURL: url, apiKey: key ?? null, maxRetries: 0, logLevel: 'off' });

  /** Compares the names again, or a server that ignored the filter would have another archive written or deleted. */
  async function archivesNamed(name: string): Promise<string[]> {
    const limit = 100;
    const found: string[] = [];
    for await (const { items } of (await letta.archives.list({ name, limit }, { signal })).iterPages()) {
      found.push(...items.filter((archive) => archive.name === name).map(({ id }) => id));
      if (items.length < limit) break;
    }
    return found;
  }

  return {
    async add(space, { source, texts }) {
      const [known] = await archivesNamed(space);
      const id = known ?? (await letta.archives.create({ name: space, embedding }, { signal })).id;
      const passages = texts.map((text) => ({ text, metadata: { source } }));
      await letta.archives.passages.createMany(id, { passages }, { signal });
    },
    async search(space, query, limit) {
      const [id] = await archivesNamed(space);
      if (!id) return [];
      const hits = await letta.passages.search({ archive_id: id, query, limit }, { signal });
      return hits.map(({ passage }) => ({
        text: passage.text,
        space: passage.archive_id === id ? space : undefined,
        source: passage.metadata?.source,
      }));
    },
    async erase(space) {
      for (const id of await archivesNamed(space)) await letta.archives.delete(id, { signal }).catch(ignoreNotFound);
    },
    check: async () => void (await letta.archives.list({ limit: 1 }, { signal })),
  };
}
