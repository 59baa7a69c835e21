// Who is known to read each team channel and review channel. It is kept in steward.db, since a channel can change client.

import type { ReadersChange, Sender } from '../chat/events.ts';
import { type HasPlatforms, isPersonAddress } from '../chat/platforms.ts';
import type { Store } from '../store/database.ts';
import { setState, statesUnder } from '../store/state.ts';
import type { Address } from '../util/ids.ts';

export interface Roster {
  people: Sender[];
  /** Members whom the platform counts but does not name, and how many of those an approver has vouched for. */
  unnamed: number;
  vouched: number;
  /** Another organisation reads there. */
  external: boolean;
}

const PREFIX = 'readers:';
const NOBODY: Roster = { people: [], unnamed: 0, vouched: 0, external: false };

function changed(app: HasPlatforms, roster: Roster, { present = [], left = [], ...change }: ReadersChange): Roster {
  const people = new Map(roster.people.map((person) => [person.id, person]));
  for (const id of left) people.delete(id);
  for (const { id, name, outsider, bot } of present)
    if (isPersonAddress(app, id)) people.set(id, { id, name, outsider, ...(bot && { bot }) });
  const { unnamed = roster.unnamed, vouched = roster.vouched, external = roster.external } = change;
  // When a vouched member is named or leaves, the next unnamed one must not inherit the trust.
  return { people: [...people.values()], unnamed, vouched: Math.min(vouched, unnamed), external };
}

export class Readers {
  /** Increases with each change. */
  version = 0;
  /** `from` is the shard that reported the change, if it was not seen here. */
  onChange: (change: ReadersChange, from?: string) => void = () => {};
  readonly #rosters: Map<Address, Roster>;

  constructor(
    private readonly install: Store,
    private readonly app: HasPlatforms,
  ) {
    const rows = Object.entries(statesUnder(install, PREFIX));
    this.#rosters = new Map(rows.map(([key, value]) => [key.slice(PREFIX.length) as Address, JSON.parse(value)]));
  }

  of(channel: Address): Roster {
    return this.#rosters.get(channel) ?? NOBODY;
  }

  /** The channel's whole roster, as a change that can be applied on another shard or to another channel. */
  snapshot(channel: Address): ReadersChange {
    const { people, ...counts } = this.of(channel);
    return { channel, present: people, ...counts };
  }

  channels(): Address[] {
    return [...this.#rosters.keys()];
  }

  apply(change: ReadersChange, from?: string): void {
    const before = this.of(change.channel);
    const after = changed(this.app, before, change);
    const json = JSON.stringify(after);
    if (json === JSON.stringify(before)) return;
    setState(this.install, PREFIX + change.channel, json);
    this.#rosters.set(change.channel, after);
    this.version++;
    this.onChange(change, from);
  }
}
