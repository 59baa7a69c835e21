// Caches the embeddings of catalog entries on disk, by model and hash of the text, since a large catalog takes minutes
// to embed. The file holds no text and is safe to delete.
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import v8 from 'node:v8';
import { z } from 'zod';
import { writeAtomically } from '../../util/files.ts';
import { sha256 } from '../../util/ids.ts';
import type { Embedder } from '../embedding/embedder.ts';

const MAX_KEPT = 6000;
const SAVE_EVERY = 250;
const SAVED = z.map(z.string(), z.instanceof(Float32Array));

const keyOf = (text: string): string => sha256(text).slice(0, 32);

function readSaved(file: string): Map<string, Float32Array> {
  try {
    return SAVED.parse(v8.deserialize(fs.readFileSync(file)));
  } catch {
    return new Map();
  }
}

class CatalogVectors {
  readonly #file: string;
  /** The least recently used come first. */
  readonly #vectors: Map<string, Float32Array>;
  #work: Promise<void> = Promise.resolve();

  constructor(
    readonly embedder: Embedder,
    readonly model: string,
  ) {
    const cache = process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache');
    this.#file = path.join(cache, 'steward', 'skill-vectors', keyOf(model));
    this.#vectors = readSaved(this.#file);
  }

  get(text: string): Float32Array | undefined {
    const key = keyOf(text);
    const vector = this.#vectors.get(key);
    if (vector && this.#vectors.delete(key)) this.#vectors.set(key, vector);
    return vector;
  }

  /** Embeds the missing texts, even after the caller stops waiting. Calls run in turn, so none is embedded twice. */
  fill(texts: string[]): Promise<void> {
    const missing = texts.filter((text) => !this.get(text));
    if (missing.length === 0) return Promise.resolve();
    const work = this.#work.then(() => this.#embed(missing, Math.max(MAX_KEPT, texts.length)));
    this.#work = work.catch(() => {});
    return work;
  }

  async #embed(texts: string[], room: number): Promise<void> {
    let added = 0;
    try {
      // One at a time, so that other users of the model wait for one text at most.
      for (const text of texts) {
        if (this.get(text)) continue;
        const [vector] = await this.embedder.embed([text], 'passage');
        if (!vector || this.embedder.id !== this.model) return;
        this.#vectors.set(keyOf(text), Float32Array.from(vector));
        if (++added % SAVE_EVERY === 0) this.#save(room);
      }
    } finally {
      if (added % SAVE_EVERY) this.#save(room);
    }
  }

  #save(room: number): void {
    for (const key of [...this.#vectors.keys()].slice(0, -room)) this.#vectors.delete(key);
    // What another process has saved meanwhile is kept too, as far as there is room.
    const others = [...readSaved(this.#file)].filter(([key]) => !this.#vectors.has(key));
    try {
      writeAtomically(this.#file, v8.serialize(new Map([...others, ...this.#vectors].slice(-room))), 0o600);
    } catch {
      // With a read-only cache, the vectors last as long as the process.
    }
  }
}

const stores = new WeakMap<Embedder, CatalogVectors>();

/** Call it after an `embed`, when the model's id is final. */
export function vectorsOf(embedder: Embedder): CatalogVectors {
  const known = stores.get(embedder);
  const store = known?.model === embedder.id ? known : new CatalogVectors(embedder, embedder.id);
  stores.set(embedder, store);
  return store;
}
