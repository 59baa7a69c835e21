import { setImmediate } from 'node:timers/promises';
import type { Store } from '../store/database.ts';
import { SECOND } from '../util/clock.ts';
import { createYielder } from '../util/yield.ts';
import type { EmbedderOptions, LocalEmbedder } from './embedding/embedder.ts';
import {
  countAfter,
  dropSomeOldVectors,
  embeddedLength,
  indexSomeTerms,
  lastEmbedded,
  type Passage,
  passagesAfter,
  saveVectors,
} from './tables.ts';
import { packVector } from './vectors.ts';

/** Batches a turn's commits, and lets its reply be sent first. */
const DELAY_MS = 2 * SECOND;
const BATCH = 16;
const REPORT_EVERY = 5 * SECOND;

const textOf = ({ kind, speaker, text }: Passage) => `${speaker}: ${text.slice(0, embeddedLength(kind))}`;

/** Indexes new history rows in the background. Clients alternate by batch, so one's import does not delay others. */
export class Indexer {
  readonly #options: EmbedderOptions;
  readonly #embedder: LocalEmbedder | undefined;
  readonly #needTerms = new Set<Store>();
  readonly #needVectors = new Set<Store>();
  #termsTimer: NodeJS.Timeout | undefined;
  #retryTimer: NodeJS.Timeout | undefined;
  #embedding = false;
  #closed = false;

  constructor(options: EmbedderOptions, embedder: LocalEmbedder | undefined) {
    this.#options = options;
    this.#embedder = embedder;
  }

  notice(store: Store): void {
    if (this.#closed) return;
    this.#needTerms.add(store);
    this.#termsTimer ??= setTimeout(() => void this.#indexInBackground(), DELAY_MS).unref();
  }

  /** Resolves when keywords find every row. */
  async indexTerms(store: Store): Promise<void> {
    const yieldIfDue = createYielder();
    while (!this.#closed && indexSomeTerms(store)) await yieldIfDue();
  }

  /** If the model fails, the embedder reports it and the remaining rows are embedded later. */
  async catchUp(store: Store): Promise<void> {
    const { clock, onProgress } = this.#options;
    await this.indexTerms(store);
    const embedder = this.#embedder;
    let reported = clock.now();
    try {
      while (embedder && (await this.#embedSome(store, embedder))) {
        if (clock.now() - reported < REPORT_EVERY) continue;
        reported = clock.now();
        onProgress?.(`Indexing by meaning: ${countAfter(store, lastEmbedded(store, embedder.id))} messages to go`);
      }
    } catch (error) {
      if (!this.#closed && !embedder?.pause) throw error;
    }
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#termsTimer);
    clearTimeout(this.#retryTimer);
  }

  async #indexInBackground(): Promise<void> {
    for (const store of this.#needTerms) {
      await setImmediate();
      if (this.#closed) return;
      this.#needTerms.delete(store);
      try {
        if (indexSomeTerms(store)) this.#needTerms.add(store);
        else if (this.#embedder) this.#needVectors.add(store);
      } catch (err) {
        this.#options.log.warn({ err, client: store.id }, 'Could not index history');
      }
    }
    this.#termsTimer = undefined;
    await this.#embedInBackground();
  }

  async #embedInBackground(): Promise<void> {
    const embedder = this.#embedder;
    if (!embedder || this.#embedding) return;
    this.#embedding = true;
    clearTimeout(this.#retryTimer);
    for (const store of this.#needVectors) {
      await setImmediate();
      if (this.#closed || embedder.pause) break;
      this.#needVectors.delete(store);
      try {
        if (await this.#embedSome(store, embedder)) this.#needVectors.add(store);
      } catch (err) {
        if (embedder.pause) this.#needVectors.add(store);
        else if (!this.#closed) this.#options.log.warn({ err, client: store.id }, 'Could not embed history');
      }
    }
    this.#embedding = false;
    if (this.#closed || !this.#needVectors.size) return;
    this.#retryTimer = setTimeout(() => void this.#embedInBackground(), embedder.pause).unref();
  }

  /** True when more may remain. */
  async #embedSome(store: Store, embedder: LocalEmbedder): Promise<boolean> {
    if (this.#closed) return false;
    if (!embedder.ready) {
      if (!passagesAfter(store, 0, 1).length) return false;
      // Triggers the download, since the model's id is known only afterwards.
      await embedder.embedInBackground(['']);
      return true;
    }
    const model = embedder.id;
    const after = lastEmbedded(store, model);
    const passages = passagesAfter(store, after, BATCH);
    if (!passages.length) {
      if (!dropSomeOldVectors(store, model)) return false;
      await setImmediate();
      return true;
    }
    const vectors = await embedder.embedInBackground(passages.map(textOf));
    if (this.#closed || embedder.id !== model) return true;
    const packed = passages.map(({ id }, i): [number, Uint8Array] => [
      id,
      packVector(vectors[i] ?? new Float32Array()),
    ]);
    saveVectors(store, model, after, packed);
    return true;
  }
}
