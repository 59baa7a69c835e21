// Decides which audience gets the content of each room at the source. When unsure, it leaves the room out.
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { roleIn } from '../../core/clients/roles.ts';
import type { ClientSettings } from '../../core/config/settings.ts';
import { type Address, localId } from '../../core/util/ids.ts';
import { slugOf } from '../../core/util/loose-json.ts';
import { hasPhrase } from '../../core/util/text.ts';
import type { Batch, Room } from './items.ts';
import type { LeftOutReason } from './messages.ts';

export interface ImportContext extends Omit<Batch, 'client' | 'items'> {
  client: Client;
  otherClients: ClientSettings[];
}

export type Placement = { audience: Audience } | { why: LeftOutReason; detail?: string };

const EVERY_PUBLIC = 'all';

/** Whether a name or an id that someone typed means this room. */
export const isCalled = ({ name, address }: Room, typed: string): boolean =>
  [name, address, address && localId(address)].some(
    (one) => one?.toLowerCase() === typed.replace(/^#/, '').toLowerCase(),
  );

export const isChannelName = (typed: string): boolean => typed.toLowerCase() !== EVERY_PUBLIC;

/** `more` are the clients that only the source knows of. */
export const namesOtherClient = ({ otherClients }: ImportContext, text: string, more: string[] = []): boolean => {
  const slug = slugOf(text);
  return [...more, ...otherClients.flatMap(({ id, name }) => [id, name])].some((one) => hasPhrase(slug, slugOf(one)));
};

function placeDm({ client, otherClients }: ImportContext, person: Address): Placement {
  const elsewhere = otherClients.some((settings) => roleIn({ settings, operators: [] }, person));
  return elsewhere && !roleIn(client, person) ? { why: 'otherClient' } : { audience: `private:${person}` };
}

export function placeRoom(context: ImportContext, room: Room): Placement {
  const { client, otherClients, owner, channels } = context;
  const { kind, address, name } = room;
  const ownerOnly: Placement = { audience: `private:${owner}` };
  if (kind === 'open') return { audience: 'team' };
  if (kind === 'own') return ownerOnly;
  if (kind === 'bot' && address) return placeDm(context, address);

  const named = channels.some((typed) => isCalled(room, typed));
  if (kind === 'bot' || kind === 'direct') {
    if (!named && !room.alone) return { why: 'direct', detail: address ?? name };
    if (room.members && !room.members.includes(owner)) return { why: 'notTheirs', detail: owner };
    return address && 'why' in placeDm(context, address) ? { why: 'otherClient' } : ownerOnly;
  }
  if (address) {
    if (client.settings.shared_channels.includes(address)) return { audience: 'shared' };
    if (client.settings.channels.includes(address)) return { audience: 'team' };
    if (otherClients.some((other) => [...other.channels, ...other.shared_channels].includes(address)))
      return { why: 'otherClient' };
  }
  if (named) return { audience: 'team' };
  if (namesOtherClient(context, name)) return { why: 'otherName' };
  const ours = [client.id, client.settings.name].some((one) => hasPhrase(slugOf(name), slugOf(one)));
  if (room.alone || (kind === 'public' && (ours || !channels.every(isChannelName)))) return { audience: 'team' };
  return { why: kind === 'public' ? 'unlisted' : 'closed', detail: address ?? name };
}
