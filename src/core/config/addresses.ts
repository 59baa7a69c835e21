import { isMap, isScalar, isSeq } from 'yaml';
import type { PlatformDefinition } from '../chat/platform-definition.ts';
import { UserError } from '../util/errors.ts';
import type { Address } from '../util/ids.ts';
import type { Node } from './document.ts';
import { quote, type Reader, type Reading, reject, suggest } from './fields.ts';

export interface PlacedAddress {
  address: Address;
  node: Node;
}

const EXAMPLE = 'platform:id, such as slack:C0123ABC or telegram:-100123';

function parseAddress(written: string, platforms: PlatformDefinition[], lenient = false): Address | { fix: string } {
  // NFKC turns the full-width colon, digits and letters of a Chinese keyboard into ASCII.
  const text = written.normalize('NFKC').replace(/^[\s“‘]+|[\s”’]+$/g, '');
  const implied = platforms.find(({ bareId }) => bareId?.test(text));
  const [, name, id] = /^(\w+)\s*:\s*(.*)$/s.exec(implied ? `${implied.id}:${text}` : text) ?? [];
  if (name === undefined || id === undefined) return { fix: `Write ${EXAMPLE}.` };
  const platform = platforms.find((one) => one.id === name.toLowerCase());
  if (!platform) {
    const known = platforms.map((one) => one.id);
    return lenient ? `${name.toLowerCase()}:${id}` : { fix: `${quote(name)} is no platform. ${suggest(name, known)}` };
  }
  const parsed = platform.parseId(id);
  return typeof parsed === 'string' ? `${platform.id}:${parsed}` : parsed;
}

/** Normalises an address. Throws if it is not valid. */
export function toAddress(written: string, platforms: PlatformDefinition[]): Address {
  const address = parseAddress(written, platforms);
  if (typeof address === 'string') return address;
  throw new UserError(`${quote(written)} is not an address. ${address.fix}`);
}

/** The addresses in a list, a single value, or a map such as `slack: C123`. */
export function findAddresses(given: Node | null | undefined, reading: Reading, prefix = ''): PlacedAddress[] {
  const { document, key } = reading;
  const node = document.resolve(given);
  if (isSeq(node)) return node.items.flatMap((item) => findAddresses(item, reading, prefix));
  if (isMap(node)) {
    return node.items.flatMap((pair) => {
      // YAML reads `{ slack:C123 }` as a key with no value.
      if (!document.resolve(pair.value)) return findAddresses(pair.key, reading, prefix);
      return findAddresses(pair.value, reading, `${prefix}${pair.key}:`);
    });
  }
  if (!isScalar(node)) return [];
  return String(node.value)
    .split(/[,，、]/)
    .filter((part) => part.trim())
    .flatMap((part) => {
      const address = parseAddress(prefix + part, document.platforms, document.anyPlatform);
      if (typeof address === 'string') return [{ address, node }];
      document.report(node, `${quote(prefix + part.trim())} under ${key} is not an address. ${address.fix}`);
      return [];
    });
}

export const addressList: Reader<Address[]> = (node, reading) => [
  ...new Set(findAddresses(node, reading).map(({ address }) => address)),
];

export const oneAddress: Reader<Address> = (node, reading) => {
  const [address, ...others] = addressList(node, reading) ?? [];
  return others.length ? reject(node, reading, `just one ${EXAMPLE}`) : address;
};
