import { isMap, isScalar, isSeq } from 'yaml';
import { UserError } from '../util/errors.ts';
import { type Address, PLATFORMS, TERMINAL } from '../util/ids.ts';
import type { Node } from './document.ts';
import { quote, type Reader, type Reading, reject, suggest } from './fields.ts';

export interface PlacedAddress {
  address: Address;
  node: Node;
}

const EXAMPLE = 'platform:id, such as slack:C0123ABC or telegram:-100123';

function parseAddress(written: string): Address | { fix: string } {
  // NFKC turns the full-width colon, digits and letters of a Chinese keyboard into ASCII.
  const text = written.normalize('NFKC').replace(/^[\s“‘]+|[\s”’]+$/g, '');
  if (/^-?\d+$/.test(text)) return `telegram:${text}`;
  const [, name, id] = /^(\w+)\s*:\s*(.*)$/s.exec(text) ?? [];
  if (name === undefined || id === undefined) return { fix: `Write ${EXAMPLE}.` };
  switch (PLATFORMS.find((platform) => platform === name.toLowerCase())) {
    case 'slack':
      // In lower case, only the digit tells an id from a name such as "general".
      if (/^([A-Z][A-Z\d_]+|[a-zA-Z]\d[a-zA-Z\d]*)$/.test(id)) return `slack:${id.toUpperCase()}`;
      return { fix: 'Slack needs an id such as C0123ABC or U0123ABC, not a name. Send !whoami there to see it.' };
    case 'telegram':
      if (/^-?\d+$/.test(id)) return `telegram:${id}`;
      return { fix: 'Telegram needs a number such as 7001 or -100123, not a name. Send /whoami there to see it.' };
    case 'terminal':
      return id.toLowerCase() === 'local' ? TERMINAL : { fix: `The terminal's only address is ${TERMINAL}.` };
    default:
      return { fix: `${quote(name)} is no platform. ${suggest(name, PLATFORMS)}` };
  }
}

/** The address in its usual spelling. Throws for one that a file could not hold. */
export function toAddress(written: string): Address {
  const address = parseAddress(written);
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
      const address = parseAddress(prefix + part);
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
