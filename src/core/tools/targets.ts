// Resolves channels and people as a model or a person writes them, among the addresses that the caller allows.

import { platformsOf } from '../chat/platforms.ts';
import type { Client } from '../clients/client.ts';
import { UserError } from '../util/errors.ts';
import { type Address, localId, platformOf } from '../util/ids.ts';
import { clip, oneLine } from '../util/text.ts';
import type { ToolContext } from './tool.ts';

/** `<#C0123|name>` and `<@U0123>`. */
const MENTION_MARKUP = /^<[#@](\w+)(?:\|.*)?>$/s;
/** `#name (slack:C0123)`, as the model is shown it. The last brackets count, since a name can hold anything. */
const SHOWN = /\((\w+:[^()\s]+)\)$/;

const normalize = (written: string): string =>
  written
    .normalize('NFKC')
    .replace(/^[\s`]+|(?<![\s`])[\s`]+$/g, '')
    .toLowerCase();

/** Finds the allowed address whose id is written, with or without its platform. */
export function findAddress(written: string, allowed: Address[]): Address | undefined {
  const text = normalize(written);
  const id = MENTION_MARKUP.exec(text)?.[1] ?? SHOWN.exec(text)?.[1] ?? text.replace(/^[#@]/, '');
  return allowed.find((one) => one.toLowerCase() === id || localId(one).toLowerCase() === id);
}

export const channelsOf = ({ settings }: Pick<Client, 'settings'>): Address[] => [
  ...settings.channels,
  ...settings.shared_channels,
];

/** An error that lists the channels that could have been used. */
export function notAChannel(
  { settings }: Pick<Client, 'settings'>,
  allowed: Address[],
  names = new Map<Address, string>(),
  problem = "That is not one of this client's channels",
): UserError {
  const listed = allowed.map((one) => {
    const name = names.get(one);
    const shown = name ? `#${clip(oneLine(name), 80)} (${one})` : one;
    return settings.shared_channels.includes(one) ? `${shown} (the client's own people read it)` : shown;
  });
  return new UserError(`${problem}: ${listed.join(', ') || 'it has none'}.`);
}

/** Like `findAddress`, and it also takes a name. Names come from the platform, never from what someone wrote. */
export async function resolveChannel(
  { client, channels }: Pick<ToolContext, 'client' | 'channels'>,
  written: string,
  allowed: Address[],
): Promise<Address> {
  const byId = findAddress(written, allowed);
  if (byId) return byId;
  const unique = [...new Set(allowed)];
  const names = new Map<Address, string>();
  // A channel whose name cannot be read is still listed by its id.
  await Promise.allSettled(
    unique.map(async (one) => {
      const name = await channels?.get(platformOf(one))?.channelName?.(one);
      if (name) names.set(one, name);
    }),
  );
  const text = normalize(written);
  const prefix = platformsOf(client).find(({ id }) => text.startsWith(`${id}:`));
  const wanted = text.slice(prefix ? prefix.id.length + 1 : 0).replace(/^#/, '');
  const named = unique.filter((one) => names.has(one) && normalize(names.get(one) ?? '') === wanted);
  if (named.length > 1) throw notAChannel(client, named, names, 'Several channels have that name. Give an id');
  if (!named[0]) throw notAChannel(client, unique, names);
  return named[0];
}
