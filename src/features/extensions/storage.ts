// Extensions keep their values in the client's `state` table, under keys that say whose they are.

import { and, gte, lt } from 'drizzle-orm';
import type { Audience } from '../../core/chat/audience.ts';
import { type ForgetPart, type ForgetQuery, recordQuote, scanFor } from '../../core/data/forget.ts';
import { closeProposal, pendingProposals } from '../../core/decisions/proposals.ts';
import type { ExtensionStorage } from '../../core/extension.ts';
import { changeMatching, readMatching } from '../../core/store/batches.ts';
import { state } from '../../core/store/common-schema.ts';
import type { Store } from '../../core/store/database.ts';
import { getState, setState } from '../../core/store/state.ts';
import { escapeMarkdown } from '../../core/util/text.ts';

/** `value` is the extension's own storage, and `job` holds the data of its scheduled runs. */
type Area = 'value' | 'job';

const KEY = /^extension (\S+) (\S+) (?:value|job) (.*)$/s;

export function storageOf(store: Store, extension: string, audience: Audience, area: Area): ExtensionStorage {
  const base = `extension ${extension} ${audience} ${area}`;
  const prefix = `${base} `;
  return {
    get(key) {
      const json = getState(store, prefix + key);
      return json === undefined ? undefined : JSON.parse(json);
    },
    set: (key, value) => setState(store, prefix + key, JSON.stringify(value)),
    delete: (key) => setState(store, prefix + key, undefined),
    keys: () =>
      store.db
        .select({ key: state.key })
        .from(state)
        // "!" is the character after the space.
        .where(and(gte(state.key, prefix), lt(state.key, `${base}!`)))
        .orderBy(state.key)
        .all()
        .map(({ key }) => key.slice(prefix.length)),
  };
}

/** The row as an extension's entry, if it is one and holds the words. */
function matchingEntry({ matcher }: ForgetQuery, { key, value }: typeof state.$inferSelect) {
  const [, extension, audience, name] = KEY.exec(key) ?? [];
  if (!extension || !matcher.touches([name, JSON.parse(value)])) return undefined;
  return { audience: audience as Audience, label: escapeMarkdown(extension), text: `${name}: ${value}` };
}

/** Extensions' open cards that hold the words. Unlike a built-in card, one may hold them in its title or data alone. */
const matchingCards = ({ client, matcher }: ForgetQuery) =>
  pendingProposals(client).filter(
    ({ kind, title, body, payload }) => kind.includes('/') && matcher.touches([title, body, payload]),
  );

/** It needs no extension to be loaded, so it also reaches what a removed one left behind. */
export const forgetEntries: ForgetPart = {
  async find(query, found) {
    for (const card of matchingCards(query))
      recordQuote(query, found, card.id, [card.title, card.body, card.payload], card.audience);
    await readMatching(query.client, state, scanFor(query, 'key', 'value'), (rows) => {
      for (const entry of rows.map((row) => matchingEntry(query, row)))
        if (entry && query.audiences.includes(entry.audience)) found.entries.push(entry);
    });
  },
  pending(erasing) {
    const { client, matcher, reaches } = erasing;
    for (const card of matchingCards(erasing).filter(({ audience }) => reaches(audience)))
      client.commit(() => closeProposal(client, { ...card, title: matcher.scrub(card.title) }, 'cancelled'));
  },
  entries: (erasing) =>
    changeMatching(erasing.client, state, scanFor(erasing, 'key', 'value'), (row) => {
      const entry = matchingEntry(erasing, row);
      if (entry && erasing.reaches(entry.audience)) setState(erasing.client, row.key, undefined);
    }),
};
