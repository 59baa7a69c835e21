// Finds a word in a text from its salted hash, so that an erasure can be repeated without keeping what was erased.
import { z } from 'zod';
import { newId, sha256 } from '../util/ids.ts';

export const WordHash = z.object({ length: z.int().positive(), checksum: z.int(), salt: z.string(), hash: z.string() });
export type WordHash = z.infer<typeof WordHash>;

// A rolling checksum picks the few places worth hashing. It is kept small, so it says little about the word.
const BASE = 263;
const MODULUS = 4093;

const extend = (checksum: number, code: number): number => (checksum * BASE + code) % MODULUS;

export function hashWord(word: string): WordHash {
  const salt = newId();
  const checksum = word.split('').reduce((sum, unit) => extend(sum, unit.charCodeAt(0)), 0);
  return { length: word.length, checksum, salt, hash: sha256(salt + word) };
}

export function findHashed(text: string, { length, checksum, salt, hash }: WordHash): string | undefined {
  if (text.length < length) return undefined;
  let leading = 1;
  for (let count = 1; count < length; count++) leading = extend(leading, 0);
  let sum = 0;
  for (let end = 1; end <= text.length; end++) {
    sum = extend(sum, text.charCodeAt(end - 1));
    if (end < length) continue;
    if (sum === checksum && sha256(salt + text.slice(end - length, end)) === hash) return text.slice(end - length, end);
    sum = (sum + MODULUS - ((text.charCodeAt(end - length) * leading) % MODULUS)) % MODULUS;
  }
  return undefined;
}
