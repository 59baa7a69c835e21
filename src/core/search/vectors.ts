import type { Simd } from './simd.ts';

const SCALE_BYTES = 4;
const BLOCK_RECORDS = 128;
const QUERY_SCALE = 32_767;
/** Room for a query, a block and its results at 4,096 dimensions. */
const SCRATCH_BYTES = 1 << 20;

/** A vector as it is stored: a float32 scale, then a byte for each dimension. */
export function packVector(vector: Float32Array): Uint8Array {
  const scale = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127;
  const record = Buffer.alloc(SCALE_BYTES + vector.length);
  record.writeFloatLE(scale);
  const bytes = vector.map((value) => Math.round(value / scale));
  record.set(bytes, SCALE_BYTES);
  return record;
}

let loading: Promise<Simd> | undefined;

/** One model's packed vectors, by slot. */
export class VectorSet {
  /** The last row whose vector was read. */
  lastId = 0;
  readonly #blocks = new Map<number, Uint8Array>();

  constructor(readonly model: string) {}

  set(slot: number, record: Uint8Array): void {
    const index = Math.floor(slot / BLOCK_RECORDS);
    const block = this.#blocks.get(index) ?? new Uint8Array(BLOCK_RECORDS * record.length);
    block.set(record, (slot % BLOCK_RECORDS) * record.length);
    this.#blocks.set(index, block);
  }

  clear(slot: number): void {
    const block = this.#blocks.get(Math.floor(slot / BLOCK_RECORDS));
    if (block) this.set(slot, new Uint8Array(block.length / BLOCK_RECORDS));
  }

  /** The query's cosine with each of the first `slots` vectors, and exactly 0 where there is none. */
  async similarities(query: Float32Array, slots: number): Promise<Float32Array> {
    loading ??= import('./simd.ts').then(({ createSimd }) => createSimd(SCRATCH_BYTES));
    const { memory, scan } = await loading;
    const results = new Float32Array(memory, 0, BLOCK_RECORDS);
    const scaled = new Int16Array(memory, results.byteLength, query.length);
    const records = new Uint8Array(memory, scaled.byteOffset + scaled.byteLength);
    scaled.set(query.map((value) => Math.round(value * QUERY_SCALE)));
    const all = new Float32Array(slots + BLOCK_RECORDS);
    for (const [index, block] of this.#blocks) {
      if (index * BLOCK_RECORDS >= slots) continue;
      records.set(block);
      scan(scaled.byteOffset, records.byteOffset, BLOCK_RECORDS, query.length, results.byteOffset);
      all.set(results, index * BLOCK_RECORDS);
    }
    for (let slot = 0; slot < slots; slot++) all[slot] = (all[slot] ?? 0) / QUERY_SCALE;
    return all.subarray(0, slots);
  }
}
