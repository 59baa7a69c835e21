// Updates a candidate's cards. Each copy quotes only the cases of the client whose team reads it, and counts the rest.

import type { AdminApp } from '../../../core/clients/app.ts';
import type { Client, Library } from '../../../core/clients/client.ts';
import { roleIn } from '../../../core/clients/roles.ts';
import { cardCopies, upsertMessage } from '../../../core/store/outbox.ts';
import type { Address } from '../../../core/util/ids.ts';
import { type Candidate, cardOf, openCandidates } from '../../skills/index.ts';

function readerAt(app: AdminApp, origin: Client | undefined, channel: Address): Client | undefined {
  const owner = app.clientOfChannel(channel);
  if (owner) return owner.settings.shared_channels.includes(channel) ? undefined : owner;
  if (!origin) return undefined;
  const onTeam = (roleIn(origin, channel) ?? 'guest') !== 'guest';
  return onTeam || origin.settings.review_channel === channel ? origin : undefined;
}

/** Call it inside a transaction. */
export function refreshCard(app: AdminApp, library: Library, candidate: Candidate): void {
  if (candidate.state !== 'staged') return;
  const origin = app.clientOrRemote(library.store.id || candidate.client || undefined);
  for (const { key, channel } of cardCopies(library.store, candidate.id)) {
    const client = readerAt(app, origin, channel);
    upsertMessage(library.store, key, { channel }, cardOf(library, candidate, client && { client, channel }), 'open');
  }
}

/** Redraws the cards after an erasure, since a card may quote an erased case. */
export function refreshCards(app: AdminApp, client: Client): void {
  for (const library of [client.library, client.library.parent]) {
    const quoting = openCandidates(library).filter(
      ({ evidence }) =>
        evidence?.state === 'waiting' || evidence?.results.some((result) => result.client === client.id && result.loss),
    );
    for (const candidate of quoting) library.store.commit(() => refreshCard(app, library, candidate));
    // The old card text stays in the write-ahead log until that is truncated.
    library.store.db.$client.pragma('wal_checkpoint(TRUNCATE)');
  }
}
