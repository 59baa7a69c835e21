// The forward pass of a BERT or XLM-RoBERTa encoder. Every matrix is float32, row by row, in the SIMD memory.
import { z } from 'zod';
import { createSimd, type Simd } from '../simd.ts';
import type { Safetensors } from './safetensors.ts';

export const BertConfig = z
  .object({
    model_type: z.enum(['bert', 'xlm-roberta']),
    hidden_act: z.literal('gelu'),
    position_embedding_type: z.literal('absolute').optional(),
    hidden_size: z.int().positive().max(4096).multipleOf(8),
    intermediate_size: z.int().positive().multipleOf(4),
    num_attention_heads: z.int().positive(),
    num_hidden_layers: z.int().positive(),
    max_position_embeddings: z.int().min(16),
    layer_norm_eps: z.number().default(1e-12),
    pad_token_id: z.int().default(0),
  })
  .refine((config) => config.hidden_size % (4 * config.num_attention_heads) === 0, 'unusual size of attention heads');

interface Weights {
  weight: Float32Array;
  bias: Float32Array;
}

type Layer = Record<'query' | 'key' | 'value' | 'merge' | 'mergeNorm' | 'widen' | 'narrow' | 'narrowNorm', Weights>;

const MOST_TOKENS = 256;

/** x·Φ(x), with erf from Abramowitz and Stegun 7.1.28, which is within 3e-7. */
function gelu(x: number): number {
  const z = Math.abs(x) * Math.SQRT1_2;
  const high = 0.0001520143 + z * (0.0002765672 + z * 0.0000430638);
  let power = 1 + z * (0.0705230784 + z * (0.0422820123 + z * (0.0092705272 + z * high)));
  power *= power;
  power *= power;
  power *= power;
  return 0.5 * (x + Math.abs(x) * (1 - 1 / (power * power)));
}

export class Bert {
  readonly width: number;
  readonly mostTokens: number;
  readonly #config: z.infer<typeof BertConfig>;
  readonly #file: Safetensors;
  readonly #simd: Simd;
  readonly #layers: Layer[];
  readonly #inputNorm: Weights;
  readonly #positions: Float32Array;
  readonly #work: Record<
    'state' | 'change' | 'queries' | 'keys' | 'values' | 'heard' | 'wide' | 'scores',
    Float32Array
  >;

  constructor(config: z.infer<typeof BertConfig>, file: Safetensors) {
    const { hidden_size: width, intermediate_size: wide, num_hidden_layers: layers } = config;
    const firstPosition = config.model_type === 'bert' ? 0 : config.pad_token_id + 1;
    this.width = width;
    this.mostTokens = Math.min(MOST_TOKENS, config.max_position_embeddings - firstPosition);
    this.#config = config;
    this.#file = file;
    this.#simd = createSimd(
      4 * (layers * width * (4 * width + 2 * wide) + MOST_TOKENS * (6 * width + wide + MOST_TOKENS)),
    );

    let used = 0;
    const matrix = (rows: number, columns: number) => {
      const numbers = new Float32Array(this.#simd.memory, used, rows * columns);
      used += numbers.byteLength;
      return numbers;
    };
    const weights = (name: string, weight: Float32Array, outputs: number): Weights => ({
      weight: file.read(`${name}.weight`, weight),
      bias: file.read(`${name}.bias`, new Float32Array(outputs)),
    });
    const dense = (name: string, outputs = width, inputs = width) => weights(name, matrix(outputs, inputs), outputs);
    const norm = (name: string) => weights(`${name}.LayerNorm`, new Float32Array(width), width);

    this.#layers = Array.from({ length: layers }, (_, i) => `encoder.layer.${i}`).map((layer) => ({
      query: dense(`${layer}.attention.self.query`),
      key: dense(`${layer}.attention.self.key`),
      value: dense(`${layer}.attention.self.value`),
      merge: dense(`${layer}.attention.output.dense`),
      mergeNorm: norm(`${layer}.attention.output`),
      widen: dense(`${layer}.intermediate.dense`, wide),
      narrow: dense(`${layer}.output.dense`, width, wide),
      narrowNorm: norm(`${layer}.output`),
    }));
    this.#inputNorm = norm('embeddings');
    const type = file.read('embeddings.token_type_embeddings.weight', new Float32Array(width));
    this.#positions = file
      .read('embeddings.position_embeddings.weight', new Float32Array(this.mostTokens * width), firstPosition * width)
      .map((value, i) => value + (type[i % width] ?? 0));
    const rows = (columns = width) => matrix(MOST_TOKENS, columns);
    this.#work = {
      state: rows(),
      change: rows(),
      queries: rows(),
      keys: rows(),
      values: rows(),
      heard: rows(),
      wide: rows(wide),
      scores: rows(MOST_TOKENS),
    };
  }

  /** The last layer's row for each token, or for the first alone. Valid until the next call. */
  encode(tokens: number[], firstOnly: boolean): Float32Array {
    const { width } = this;
    const { state, change, heard, wide } = this.#work;
    // The kernel works in fours. The extra rows are computed, but nothing attends to them.
    const padded = Math.ceil(tokens.length / 4) * 4;
    state.fill(0, 0, padded * width);
    for (const [i, token] of tokens.entries()) {
      this.#file.read('embeddings.word_embeddings.weight', state.subarray(i * width, (i + 1) * width), token * width);
    }
    this.#addAndNormalise(this.#positions, this.#inputNorm, tokens.length);
    for (const layer of this.#layers) {
      const rows = firstOnly && layer === this.#layers.at(-1) ? 4 : padded;
      this.#attend(layer, rows, padded, tokens.length);
      this.#dense(heard, layer.merge, change, rows);
      this.#addAndNormalise(change, layer.mergeNorm, rows);
      this.#dense(state, layer.widen, wide, rows);
      for (let i = rows * layer.widen.bias.length - 1; i >= 0; i--) wide[i] = gelu(wide[i] ?? 0);
      this.#dense(wide, layer.narrow, change, rows);
      this.#addAndNormalise(change, layer.narrowNorm, rows);
    }
    return state.subarray(0, (firstOnly ? 1 : tokens.length) * width);
  }

  #dense(input: Float32Array, { weight, bias }: Weights, output: Float32Array, rows: number): void {
    const depth = weight.length / bias.length;
    const [from, by, to] = [input.byteOffset, weight.byteOffset, output.byteOffset];
    this.#simd.multiply(from, 4 * depth, by, 4 * depth, to, 4 * bias.length, rows, bias.length, depth);
    addToRows(output, bias, rows);
  }

  #attend({ query, key, value }: Layer, rows: number, padded: number, count: number): void {
    const { width } = this;
    const { multiply } = this.#simd;
    const { state, queries, keys, values, scores, heard } = this.#work;
    const size = width / this.#config.num_attention_heads;
    const [wideRow, tokenRow] = [4 * width, 4 * padded];
    this.#dense(state, query, queries, rows);
    this.#dense(state, key, keys, padded);
    // With the operands swapped, the values come out transposed, as the last product needs them.
    multiply(
      value.weight.byteOffset,
      wideRow,
      state.byteOffset,
      wideRow,
      values.byteOffset,
      tokenRow,
      width,
      padded,
      width,
    );
    for (let head = 0; head < width; head += size) {
      const part = (matrix: Float32Array) => matrix.byteOffset + 4 * head;
      multiply(part(queries), wideRow, part(keys), wideRow, scores.byteOffset, tokenRow, rows, padded, size);
      for (let row = 0; row < rows; row++) softmax(scores, row * padded, count, padded, 1 / Math.sqrt(size));
      multiply(
        scores.byteOffset,
        tokenRow,
        values.byteOffset + head * tokenRow,
        tokenRow,
        part(heard),
        wideRow,
        rows,
        size,
        padded,
      );
    }
    // Each row's shares sum to one, so the values' bias can be added afterwards.
    addToRows(heard, value.bias, rows);
  }

  #addAndNormalise(change: Float32Array, { weight, bias }: Weights, rows: number): void {
    const { width } = this;
    const { state } = this.#work;
    for (let start = 0; start < rows * width; start += width) {
      let sum = 0;
      let squares = 0;
      for (let i = start; i < start + width; i++) {
        const value = (state[i] ?? 0) + (change[i] ?? 0);
        state[i] = value;
        sum += value;
        squares += value * value;
      }
      const mean = sum / width;
      const scale = 1 / Math.sqrt(squares / width - mean * mean + this.#config.layer_norm_eps);
      for (let i = 0; i < width; i++) {
        state[start + i] = ((state[start + i] ?? 0) - mean) * scale * (weight[i] ?? 0) + (bias[i] ?? 0);
      }
    }
  }
}

function addToRows(matrix: Float32Array, bias: Float32Array, rows: number): void {
  for (let start = 0; start < rows * bias.length; start += bias.length) {
    for (let i = 0; i < bias.length; i++) matrix[start + i] = (matrix[start + i] ?? 0) + (bias[i] ?? 0);
  }
}

/** Turns `count` scores into shares, and the padding after them into zeros. */
function softmax(scores: Float32Array, start: number, count: number, padded: number, scale: number): void {
  const end = start + count;
  let most = -Infinity;
  let sum = 0;
  for (let i = start; i < end; i++) most = Math.max(most, scores[i] ?? 0);
  for (let i = start; i < end; i++) {
    const share = Math.exp(((scores[i] ?? 0) - most) * scale);
    // Arithmetic on denormal numbers is very slow on some processors.
    scores[i] = share < 1e-20 ? 0 : share;
    sum += share;
  }
  for (let i = start; i < start + padded; i++) scores[i] = i < end ? (scores[i] ?? 0) / sum : 0;
}
