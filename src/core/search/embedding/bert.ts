// The forward pass of a BERT or XLM-RoBERTa encoder. Matrices lie row by row in the SIMD memory.
import { z } from 'zod';
import { createSimd, type Simd } from '../simd.ts';
import type { Safetensors } from './safetensors.ts';

export const BertConfig = z
  .object({
    model_type: z.enum(['bert', 'xlm-roberta']),
    hidden_act: z.literal('gelu'),
    position_embedding_type: z.literal('absolute').optional(),
    hidden_size: z.int().positive().max(4096).multipleOf(8),
    intermediate_size: z.int().positive().multipleOf(8),
    num_attention_heads: z.int().positive(),
    num_hidden_layers: z.int().positive(),
    max_position_embeddings: z.int().min(16),
    layer_norm_eps: z.number().default(1e-12),
    pad_token_id: z.int().default(0),
  })
  .refine((config) => config.hidden_size % (4 * config.num_attention_heads) === 0, 'unusual size of attention heads');

/** Rows of int16, each with the factor that restores it. */
interface Quantized {
  numbers: Int16Array;
  scales: Float32Array;
}

type Norm = Record<'weight' | 'bias', Float32Array>;
type Dense = Quantized & { bias: Float32Array };
type Layer = Record<'query' | 'key' | 'value' | 'merge' | 'widen' | 'narrow', Dense> &
  Record<'mergeNorm' | 'narrowNorm', Norm>;

const MAX_TOKENS = 256;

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
  readonly maxTokens: number;
  readonly #config: z.infer<typeof BertConfig>;
  readonly #file: Safetensors;
  readonly #simd: Simd;
  readonly #layers: Layer[];
  readonly #inputNorm: Norm;
  readonly #input: Quantized;
  readonly #positions: Float32Array;
  readonly #work: Record<
    'state' | 'change' | 'queries' | 'keys' | 'values' | 'attended' | 'wide' | 'scores',
    Float32Array
  >;

  constructor(config: z.infer<typeof BertConfig>, file: Safetensors) {
    const { hidden_size: width, intermediate_size: wide, num_hidden_layers: layers } = config;
    const firstPosition = config.model_type === 'bert' ? 0 : config.pad_token_id + 1;
    this.width = width;
    this.maxTokens = Math.min(MAX_TOKENS, config.max_position_embeddings - firstPosition);
    this.#config = config;
    this.#file = file;
    const weights = layers * width * (4 * width + 2 * wide);
    this.#simd = createSimd(2 * weights + 4 * MAX_TOKENS * (7 * width + 2 * wide + MAX_TOKENS));

    let used = 0;
    const matrix = (rows: number, columns: number) => {
      const numbers = new Float32Array(this.#simd.memory, used, rows * columns);
      used += numbers.byteLength;
      return numbers;
    };
    const quantized = (rows: number, columns: number): Quantized => {
      const { buffer, byteOffset } = matrix(rows, columns / 2);
      return { numbers: new Int16Array(buffer, byteOffset, rows * columns), scales: new Float32Array(rows) };
    };
    const read = (name: string, length = width) => file.read(name, new Float32Array(length));
    const floats = new Float32Array(width * Math.max(width, wide));
    const dense = (name: string, outputs = width, inputs = width): Dense => {
      const weight = file.read(`${name}.weight`, floats.subarray(0, outputs * inputs));
      return { ...quantize(weight, outputs, inputs, quantized(outputs, inputs)), bias: read(`${name}.bias`, outputs) };
    };
    const norm = (name: string) => ({ weight: read(`${name}.LayerNorm.weight`), bias: read(`${name}.LayerNorm.bias`) });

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
    this.#input = quantized(MAX_TOKENS, Math.max(width, wide));
    const type = read('embeddings.token_type_embeddings.weight');
    this.#positions = file
      .read('embeddings.position_embeddings.weight', new Float32Array(this.maxTokens * width), firstPosition * width)
      .map((value, i) => value + (type[i % width] ?? 0));
    const rows = (columns = width) => matrix(MAX_TOKENS, columns);
    this.#work = {
      state: rows(),
      change: rows(),
      queries: rows(),
      keys: rows(),
      values: rows(),
      attended: rows(),
      wide: rows(wide),
      scores: rows(MAX_TOKENS),
    };
  }

  /** The last layer's row for each token, or for the first alone. Valid until the next call. */
  encode(tokens: number[], firstOnly: boolean): Float32Array {
    const { width } = this;
    const { state, change, attended, wide } = this.#work;
    // The kernel works in fours. The extra rows are computed, but nothing attends to them.
    const padded = Math.ceil(tokens.length / 4) * 4;
    state.fill(0, 0, padded * width);
    for (const [i, token] of tokens.entries()) {
      this.#file.read('embeddings.word_embeddings.weight', state.subarray(i * width, (i + 1) * width), token * width);
    }
    this.#addAndNormalise(this.#positions, this.#inputNorm, tokens.length);
    for (const layer of this.#layers) {
      const rows = firstOnly && layer === this.#layers.at(-1) ? 4 : padded;
      this.#attention(layer, rows, padded, tokens.length);
      this.#dense(attended, layer.merge, change, rows);
      this.#addAndNormalise(change, layer.mergeNorm, rows);
      this.#dense(state, layer.widen, wide, rows);
      for (let i = rows * layer.widen.bias.length - 1; i >= 0; i--) wide[i] = gelu(wide[i] ?? 0);
      this.#dense(wide, layer.narrow, change, rows);
      this.#addAndNormalise(change, layer.narrowNorm, rows);
    }
    return state.subarray(0, (firstOnly ? 1 : tokens.length) * width);
  }

  #dense(input: Float32Array, { numbers, scales, bias }: Dense, output: Float32Array, rows: number): void {
    const columns = bias.length;
    const bytes = numbers.byteLength / columns;
    const from = quantize(input, rows, bytes / 2, this.#input);
    const [a, b] = [from.numbers.byteOffset, numbers.byteOffset];
    this.#simd.multiplyInt16(a, bytes, b, bytes, output.byteOffset, 4 * columns, rows, columns, bytes);
    for (let row = 0, at = 0; row < rows; row++) {
      const scale = from.scales[row] ?? 0;
      for (let i = 0; i < columns; i++, at++)
        output[at] = (output[at] ?? 0) * scale * (scales[i] ?? 0) + (bias[i] ?? 0);
    }
  }

  #attention({ query, key, value }: Layer, rows: number, padded: number, count: number): void {
    const { width } = this;
    const { multiplyFloat32: multiply } = this.#simd;
    const { state, change, queries, keys, values, scores, attended } = this.#work;
    const size = width / this.#config.num_attention_heads;
    const [wideRow, tokenRow] = [4 * width, 4 * padded];
    this.#dense(state, query, queries, rows);
    this.#dense(state, key, keys, padded);
    this.#dense(state, value, change, padded);
    // The last product needs the values transposed.
    for (let row = 0; row < padded; row++) {
      for (let i = 0; i < width; i++) values[i * padded + row] = change[row * width + i] ?? 0;
    }
    for (let head = 0; head < width; head += size) {
      const part = (matrix: Float32Array) => matrix.byteOffset + 4 * head;
      multiply(part(queries), wideRow, part(keys), wideRow, scores.byteOffset, tokenRow, rows, padded, 4 * size);
      for (let row = 0; row < rows; row++) softmax(scores, row * padded, count, padded, 1 / Math.sqrt(size));
      const headValues = values.byteOffset + head * tokenRow;
      multiply(scores.byteOffset, tokenRow, headValues, tokenRow, part(attended), wideRow, rows, size, tokenRow);
    }
  }

  #addAndNormalise(change: Float32Array, { weight, bias }: Norm, rows: number): void {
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

/** Quantizes each row to int16, at the largest scale that the kernel's sums allow. That keeps about twelve bits. */
function quantize(matrix: Float32Array, rows: number, columns: number, into: Quantized): Quantized {
  const { numbers, scales } = into;
  const largest = Math.floor(Math.sqrt(2 ** 31 / Math.ceil(columns / 4 + 2)));
  for (let row = 0; row < rows; row++) {
    const [start, end] = [row * columns, (row + 1) * columns];
    let most = 1e-12;
    for (let i = start; i < end; i++) {
      const size = Math.abs(matrix[i] ?? 0);
      if (size > most) most = size;
    }
    const factor = largest / most;
    for (let i = start; i < end; i++) numbers[i] = Math.floor((matrix[i] ?? 0) * factor + 0.5);
    scales[row] = 1 / factor;
  }
  return into;
}

/** Softmax over `count` scores. The padding after them becomes zeros. */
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
