// The loops in which search spends its time, in WebAssembly SIMD: several times as fast as JavaScript, on every
// platform, with no native library to install. Pointers and strides are in bytes.
import compile from 'watr/compile';

/** out[m][n] = a[m] · b[n] as float32, over rows of `bytes`, a multiple of 16. `m` and `n` are multiples of 4. */
type Multiply = (
  a: number,
  aStride: number,
  b: number,
  bStride: number,
  out: number,
  outStride: number,
  m: number,
  n: number,
  bytes: number,
) => void;

export interface Simd {
  memory: ArrayBuffer;
  multiplyFloat32: Multiply;
  /** Twice as fast. The sum of any quarter of a row's products must fit in an int32. */
  multiplyInt16: Multiply;
  /** out[i] = query · record i. The query is int16, and a record is a float32 scale and then `depth` of int8. */
  scan(query: number, records: number, count: number, depth: number, out: number): void;
}

/** The part of the global that is used here, which Node's types lack. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Omit<Simd, 'memory'> };
};

const get = (name: string) => `(local.get $${name})`;
const plus = (name: string, amount: string) => `(i32.add ${get(name)} ${amount})`;
const times = (name: string, factor: number) => `(i32.mul ${get(name)} (i32.const ${factor}))`;
const each = <T>(items: T[], code: (item: T) => string) => items.map(code).join('\n');
const declare = (as: string, type: string, names: string) =>
  each(names.split(' '), (name) => `(${as} $${name} ${type})`);
const zero = (name: string) => `(local.set $${name} (v128.const i32x4 0 0 0 0))`;

/** for (counter = 0; counter < end; counter += step), which runs at least once. */
const loop = (counter: string, end: string, step: number, body: string) => `
  (local.set $${counter} (i32.const 0))
  (loop $each_${counter}
    ${body}
    (br_if $each_${counter} (i32.lt_u (local.tee $${counter} ${plus(counter, `(i32.const ${step})`)}) ${get(end)})))`;

const sumOfLanes = (name: string) => {
  const lane = (index: number) => `(f32x4.extract_lane ${index} ${get(name)})`;
  return `(f32.add (f32.add ${lane(0)} ${lane(1)}) (f32.add ${lane(2)} ${lane(3)}))`;
};

/** The address of row `counter + offset` of a matrix. */
const rowOf = (matrix: string, counter: string, offset: number) =>
  plus(matrix, `(i32.mul ${plus(counter, `(i32.const ${offset})`)} ${get(`${matrix}Stride`)})`);

// A block is four rows of a by two of b: the eight sums and the operands just fit in sixteen registers.
const ROWS = [0, 1, 2, 3];
const COLUMNS = [0, 1];
const eachSum = (code: (sum: string, row: number, column: number) => string) =>
  each(ROWS, (row) => each(COLUMNS, (column) => code(`sum${row}${column}`, row, column)));

const FLOAT32 = { add: 'f32x4.add', product: 'f32x4.mul', toFloat: (sum: string) => sum };
const INT16 = {
  add: 'i32x4.add',
  product: 'i32x4.dot_i16x8_s',
  toFloat: (sum: string) => `(f32x4.convert_i32x4_s ${sum})`,
};
type Arithmetic = typeof FLOAT32;

const accumulate = ({ add, product }: Arithmetic) => `
  ${each(COLUMNS, (column) => `(local.set $y${column} (v128.load ${plus(`b${column}`, get('k'))}))`)}
  ${eachSum(
    (sum, row, column) => `
      ${column ? '' : `(local.set $x (v128.load ${plus(`a${row}`, get('k'))}))`}
      (local.set $${sum} (${add} ${get(sum)} (${product} ${get('x')} ${get(`y${column}`)})))`,
  )}`;

const block = (arithmetic: Arithmetic) => `
  ${each(ROWS, (row) => `(local.set $a${row} ${rowOf('a', 'i', row)})`)}
  ${each(COLUMNS, (column) => `(local.set $b${column} ${rowOf('b', 'j', column)})`)}
  ${eachSum(zero)}
  ${loop('k', 'bytes', 16, accumulate(arithmetic))}
  ${eachSum((sum) => `(local.set $${sum} ${arithmetic.toFloat(get(sum))})`)}
  ${eachSum(
    (sum, row, column) =>
      `(f32.store offset=${4 * column} (i32.add ${rowOf('out', 'i', row)} ${times('j', 4)}) ${sumOfLanes(sum)})`,
  )}`;

const multiply = (name: string, arithmetic: Arithmetic) => `
  (func (export "${name}") ${declare('param', 'i32', 'a aStride b bStride out outStride m n bytes')}
    ${declare('local', 'i32', 'i j k a0 a1 a2 a3 b0 b1')}
    ${declare('local', 'v128', 'x y0 y1')}
    ${eachSum((sum) => declare('local', 'v128', sum))}
    ${loop('j', 'n', COLUMNS.length, loop('i', 'm', ROWS.length, block(arithmetic)))})`;

const RECORD = `
  ${zero('sum')}
  ${loop(
    'k',
    'depth',
    8,
    `(local.set $sum (i32x4.add ${get('sum')} (i32x4.dot_i16x8_s
      (v128.load ${plus('query', times('k', 2))})
      (v128.load8x8_s offset=4 ${plus('records', get('k'))}))))`,
  )}
  (local.set $sum (f32x4.convert_i32x4_s ${get('sum')}))
  (f32.store ${plus('out', times('i', 4))} (f32.mul (f32.load ${get('records')}) ${sumOfLanes('sum')}))
  (local.set $records (i32.add ${plus('records', get('depth'))} (i32.const 4)))`;

const SOURCE = `(module
  (import "host" "memory" (memory 1))
  ${multiply('multiplyFloat32', FLOAT32)}
  ${multiply('multiplyInt16', INT16)}
  (func (export "scan") ${declare('param', 'i32', 'query records count depth out')}
    ${declare('local', 'i32', 'i k')}
    ${declare('local', 'v128', 'sum')}
    ${loop('i', 'count', 1, RECORD)}))`;

const PAGE = 65_536;

export function createSimd(bytes: number): Simd {
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(compile(SOURCE)), { host: { memory } });
  return { ...exports, memory: memory.buffer };
}
