// A client's id is its folder's name, which people change. Its stable id is the first name that it had, kept in
// `client.id` in the folder. Buttons and webhook addresses are made from it, and it shows when a folder was renamed.

import fs from 'node:fs';
import path from 'node:path';
import { eq } from 'drizzle-orm';
import { createdMark, markCreated } from '../store/created-mark.ts';
import type { Store } from '../store/database.ts';
import { saveDue } from '../store/due-list.ts';
import { spend } from '../store/install-schema.ts';
import { getState, setState } from '../store/state.ts';
import { readText } from '../util/files.ts';
import { newId } from '../util/ids.ts';
import { hasPhrase } from '../util/text.ts';
import type { Client } from './client.ts';
import { type Rename, renameRows } from './rename-rows.ts';

export const ID_FILE = 'client.id';
const KEY = 'stable-ids';

function readOrNothing(file: string): string | undefined {
  try {
    return readText(file, 1);
  } catch {
    return undefined;
  }
}

export const readStableId = (folder: string): string | undefined =>
  readOrNothing(path.join(folder, ID_FILE))?.replace(/\r?\n$/, '') || undefined;

export function writeStableId(folder: string, stableId: string): void {
  try {
    if (readStableId(folder) !== stableId) fs.writeFileSync(path.join(folder, ID_FILE), `${stableId}\n`);
  } catch {
    // The client still works, and is recognised by its channels if it is renamed.
  }
}

const savedIds = (install: Store): Map<string, string> => new Map(JSON.parse(getState(install, KEY) ?? '[]'));

export const stableIdIn = (install: Store, id: string): string => savedIds(install).get(id) ?? id;

export class StableIds {
  /** Stable ids by current id, for the clients where the two differ. */
  #differing: Map<string, string>;

  constructor(
    private readonly home: string,
    private readonly install: Store,
    private readonly features: Client['features'],
  ) {
    this.#differing = savedIds(install);
  }

  of(id: string): string {
    return this.#differing.get(id) ?? id;
  }

  /**
   * Compares the folders with steward.db, and moves the rows of the clients that were renamed. `arrived` lists the new
   * and renamed folders, whose databases may hold work that is due.
   */
  reconcile(ids: string[], isHere: (id: string) => boolean): { renames: Rename[]; arrived: string[] } {
    const { install } = this;
    const upgrading = getState(install, KEY) === undefined;
    this.#differing = savedIds(install);
    const channels = new Map<string, string[]>(JSON.parse(getState(install, 'config:clients') ?? '[]'));
    const written = new Map(ids.map((id) => [id, readStableId(this.#folder(id))]));
    const holders = this.#holders(written, channels);
    const stableIds = new Map([...holders].map(([stableId, id]) => [id, stableId]));
    const renames = [...holders].flatMap(([stableId, to]) => {
      const from = this.#idOf(stableId);
      return from !== undefined && from !== to ? [{ from, to }] : [];
    });

    const differing = new Map(this.#differing);
    for (const { from } of renames) differing.delete(from);
    for (const id of ids) {
      // A new client may reuse a renamed client's old name, but must not get its buttons and webhooks.
      const isTaken = (stableId: string) => holders.has(stableId) || this.#idOf(stableId) !== id;
      const stableId = stableIds.get(id) ?? (isTaken(this.of(id)) ? `${id}-${newId()}` : this.of(id));
      if (stableId === id) differing.delete(id);
      else differing.set(id, stableId);
    }
    const isNew = (id: string) => !channels.has(id) && fs.existsSync(this.#database(id));
    const arrived = ids.filter((id) => isNew(id) || renames.some(({ to }) => to === id));
    const record = JSON.stringify([...differing]);
    if (arrived.length || record !== getState(install, KEY)) {
      install.commit(() => {
        renameRows(install, this.features, renames);
        setState(install, KEY, record);
        for (const client of arrived) saveDue(install, { client, at: 0 });
      });
    }
    this.#differing = differing;

    for (const id of ids.filter((one) => written.get(one) !== this.of(one))) {
      const database = this.#database(id);
      // Release 0.1.0 wrote no `client.created` mark.
      if (upgrading && channels.has(id) && isHere(id) && (fs.existsSync(database) || this.#hasSpent(id)))
        markCreated(database);
      // A copy of another client's folder, without its database, is a new client.
      else if (written.get(id) && !fs.existsSync(database)) fs.rmSync(createdMark(database), { force: true });
      writeStableId(this.#folder(id), this.of(id));
    }
    return { renames, arrived };
  }

  /** Maps each stable id to its folder. If a folder was copied, the one with the known name keeps the id. */
  #holders(written: Map<string, string | undefined>, channels: Map<string, string[]>): Map<string, string> {
    const holders = new Map<string, string>();
    for (const [id, stableId] of written)
      if (stableId && (!holders.has(stableId) || this.of(id) === stableId)) holders.set(stableId, id);
    // A folder that was renamed before it had a stable id is recognised by its settings or its channels.
    const gone = [...channels.keys()].filter((id) => !written.has(id));
    for (const id of gone.length ? written.keys() : []) {
      if (channels.has(id) || written.get(id) || !fs.existsSync(this.#database(id))) continue;
      const text = readOrNothing(path.join(this.#folder(id), 'client.yaml'));
      const matches = (old: string) =>
        text === getState(this.install, `config:clients/${old}/client.yaml`) ||
        channels.get(old)?.some((channel) => hasPhrase(text ?? '', channel));
      const [former, rival] = gone.filter((old) => !holders.has(this.of(old)) && matches(old));
      if (former !== undefined && rival === undefined) holders.set(this.of(former), id);
    }
    return holders;
  }

  #idOf(stableId: string): string | undefined {
    for (const [id, its] of this.#differing) if (its === stableId) return id;
    return this.#differing.has(stableId) ? undefined : stableId;
  }

  #hasSpent(id: string): boolean {
    return this.install.db.select().from(spend).where(eq(spend.client, id)).get() !== undefined;
  }

  #folder(id: string): string {
    return path.join(this.home, 'clients', id);
  }

  #database(id: string): string {
    return path.join(this.#folder(id), 'client.db');
  }
}
