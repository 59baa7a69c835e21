import { type Address, fileNameOf } from '../util/ids.ts';

/** Who may see a message, note, file or run. */
export type Audience = 'shared' | 'team' | `private:${Address}`;

export interface Scope {
  audience: Audience;
  /** The client's own people read here: a shared channel, or a guest's DM. */
  clientFacing: boolean;
}

export const TEAM_SCOPE: Scope = { audience: 'team', clientFacing: false };

export const privateOwner = (audience: Audience): Address | undefined =>
  audience.startsWith('private:') ? (audience.slice('private:'.length) as Address) : undefined;

/** `private/<platform>-<id>`, or undefined for an audience that is not one person. */
export function privateFolder(audience: Audience): string | undefined {
  const owner = privateOwner(audience);
  return owner && `private/${fileNameOf(owner)}`;
}

/** The audiences that a conversation may read, widest first. */
export function visibleAudiences({ audience, clientFacing }: Scope): Audience[] {
  const visible: Audience[] = clientFacing || audience === 'shared' ? ['shared'] : ['shared', 'team'];
  return privateOwner(audience) ? [...visible, audience] : visible;
}

export const audienceKind = (audience: Audience): 'shared' | 'team' | 'private' =>
  audience === 'shared' || audience === 'team' ? audience : 'private';

/** Whether text written in `from` would reach people who cannot read there. Everyone who reads `team` reads `shared`. */
export const isWider = (to: Audience, from: Audience): boolean =>
  to !== from && from !== 'shared' && !(from === 'team' && privateOwner(to));
