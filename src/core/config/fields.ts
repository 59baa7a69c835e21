// Readers for each kind of setting. A reader returns a YAML node's value, or reports the problem and its fix.
import { isMap, isScalar, isSeq } from 'yaml';
import { clip, oneLine } from '../util/text.ts';
import type { Node, SettingsDocument } from './document.ts';

/** A deep partial of the settings, as one file sets them. */
export type Overrides<T> = T extends string | number | boolean | undefined | unknown[]
  ? T
  : { [K in keyof T]?: Overrides<T[K]> };

export interface Reading {
  document: SettingsDocument;
  /** The path to the value, such as `budget.daily_usd`. */
  key: string;
}

export type Reader<T> = (node: Node, reading: Reading) => T | undefined;

export interface Field<T> {
  read: Reader<Overrides<T>>;
  initial: T;
}

export type Fields<T> = { [K in keyof Required<T>]: Field<T[K]> };

export const field = <T>(read: Reader<Overrides<NoInfer<T>>>, initial: T): Field<T> => ({ read, initial });

export const quote = (text: string): string => `"${clip(oneLine(text), 60)}"`;

export function reject(node: Node, { document, key }: Reading, expected: string): undefined {
  const found = isScalar(node) ? quote(String(node.value)) : isSeq(node) ? 'a list' : 'a set of keys';
  return document.report(node, `${key || 'The file'} cannot be ${found}. Write ${expected}.`);
}

export const freeText: Reader<string> = (node, reading) =>
  isScalar(node) ? String(node.value).trim() : reject(node, reading, 'text, in quotes');

/** A single value counts as a list of one. Empty items are left out. */
export const itemsOf = (node: Node, document: SettingsDocument): Node[] =>
  (isSeq(node) ? node.items : [node]).flatMap((item) => document.resolve(item) ?? []);

export const listOf =
  (read: Reader<string | string[]>): Reader<string[]> =>
  (node, reading) =>
    itemsOf(node, reading.document).flatMap((item) => read(item, reading) || []);

export const textList = listOf(freeText);

/** Reads one value, with full-width characters as ASCII. `convert` returns undefined to reject it. */
export const scalar =
  <T>(expected: string, convert: (text: string) => T | undefined): Reader<T> =>
  (node, reading) =>
    (isScalar(node) ? convert(String(node.value).normalize('NFKC').trim()) : undefined) ??
    reject(node, reading, expected);

export const oneOf = <T extends string>(choices: readonly T[]): Reader<T> =>
  scalar(`one of ${choices.join(', ')}`, (text) => choices.find((choice) => choice === text.toLowerCase()));

export const flag = scalar('true or false', (text) => {
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
});

export const number = (expected: string, allowed: (value: number) => boolean): Reader<number> =>
  scalar(expected, (text) => {
    const value = /^\+?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text.replaceAll('_', '')) : NaN;
    return Number.isFinite(value) && allowed(value) ? value : undefined;
  });

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** A hint for a name that is not in `known`. */
export function suggest(name: string, known: readonly string[]): string {
  const typed = name.toLowerCase();
  const distance = (candidate: string) => (candidate.startsWith(`${typed}_`) ? 1 : editDistance(typed, candidate));
  const [nearest] = known.toSorted((a, b) => distance(a) - distance(b));
  return nearest && distance(nearest) <= Math.max(2, typed.length / 4)
    ? `Did you mean "${nearest}"?`
    : `Use one of ${known.join(', ')}.`;
}

/** Reads a map. `readerFor` returns the reader for a key's value, or an error message for a bad key. */
export const keyed =
  <T>(readerFor: (name: string, parent: string) => Reader<T> | string): Reader<Record<string, T>> =>
  (node, reading) => {
    if (!isMap(node)) return reject(node, reading, 'one "key: value" a line');
    const { document } = reading;
    const seen = new Map<string, Node>();
    const entries: [string, T][] = [];
    for (const pair of node.items) {
      const name = String(pair.key).trim();
      const key = reading.key ? `${reading.key}.${name}` : name;
      const read = readerFor(name, reading.key);
      const earlier = seen.get(name);
      seen.set(name, earlier ?? pair.key);
      if (typeof read === 'string') document.report(pair.key, read);
      else if (earlier) {
        document.report(pair.key, `${key} is already set on line ${document.lineOf(earlier)}. Keep one of the two.`);
      } else {
        const given = document.resolve(pair.value);
        const value = given && read(given, { document, key });
        if (value !== undefined) entries.push([name, value]);
      }
    }
    return Object.fromEntries(entries);
  };

/** A fixed set of keys. `misplaced` has the message for each key that belongs in another file. */
export function section<T>(fields: Fields<T>, misplaced: ReadonlyMap<string, string> = new Map()): Field<T> {
  const byName = new Map(Object.entries<Field<unknown>>(fields));
  const read = keyed(
    (name, parent) =>
      byName.get(name)?.read ??
      misplaced.get(name) ??
      `Unknown key ${quote(name)}${parent && ` under ${parent}`}. ${suggest(name, [...byName.keys()])}`,
  );
  const initial = [...byName].flatMap(([name, { initial }]) => (initial === undefined ? [] : [[name, initial]]));
  return { read: read as Reader<Overrides<T>>, initial: Object.fromEntries(initial) };
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `base` with `overrides` applied key by key, at every depth. A list is replaced whole. */
export function override<T>(base: T, overrides: unknown): T {
  if (!isRecord(base) || !isRecord(overrides)) return (overrides ?? base) as T;
  const changed = Object.entries(overrides).map(([key, value]) => [key, override(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}

export const optional = <T>(read: Reader<Overrides<NoInfer<T | undefined>>>): Field<T | undefined> =>
  field<T | undefined>(read, undefined);

export const count = number('a whole number, 1 or more', (value) => Number.isSafeInteger(value) && value >= 1);
