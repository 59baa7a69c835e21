// Erasures as stored jobs: one for each confirmed card, and one for each logged erasure that a restore has undone.

import { eq } from 'drizzle-orm';
import { recordErasure } from '../../core/agent/erasures.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { AdminApp } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { mayDecide, roleInChannel } from '../../core/clients/roles.ts';
import { closeProposal, type Proposal, type ProposalKind } from '../../core/decisions/proposals.ts';
import type { Search } from '../../core/search/search.ts';
import { markErased } from '../../core/store/chat-messages.ts';
import { proposals } from '../../core/store/client-schema.ts';
import { reviseCard } from '../../core/store/outbox.ts';
import { getState, setState } from '../../core/store/state.ts';
import { clearTimer, setTimer } from '../../core/store/timers.ts';
import type { Address } from '../../core/util/ids.ts';
import type { Log } from '../../core/util/log.ts';
import { type Erased, type Erasure, type ErasureRun, erase } from './erase.ts';
import { databaseCreatedAt, loggedErasures, markApplied, readErasure, unappliedParts } from './log.ts';
import { forgetMessages } from './messages.ts';

/** Erasing more matches than this that others can read needs an approver. */
const MAX_WITHOUT_APPROVER = 50;

export const needsApprover = (client: Client, person: Address, ...lists: { audience: Audience }[][]): boolean =>
  !mayDecide(client, person) &&
  lists.flat().filter(({ audience }) => audience !== `private:${person}`).length > MAX_WITHOUT_APPROVER;

/** A member may have left the team while the card waited. A guest's card is only ever about their own DM. */
function mayStillErase(client: Client, { payload }: Proposal<Erasure>, by: Sender): boolean {
  const { audiences } = payload;
  const role = roleInChannel(client, by);
  return (role !== undefined && role !== 'guest') || audiences.every((audience) => audience === `private:${by.id}`);
}

/** Stored in the state table, so its fields must not change. */
interface Job extends Pick<ErasureRun, 'erasure' | 'at' | 'repeat' | 'progress'> {
  card?: { proposal: Proposal; by: Sender };
}

const jobKey = (id: string): string => `erasing:${id}`;

function addJob(client: Client, id: string, job: Job): void {
  setState(client, jobKey(id), JSON.stringify(job));
  setTimer(client, 'erase', id, client.clock.now());
}

/** Deletes the proposal so that it cannot be decided again. Its card is closed when the job ends. */
function startErasure(client: Client, proposal: Proposal<Erasure>, by: Sender): undefined {
  client.db.delete(proposals).where(eq(proposals.id, proposal.id)).run();
  clearTimer(client, 'proposal', proposal.id);
  reviseCard(client, proposal.id, { text: forgetMessages[client.settings.language].erasing }, 'open');
  const card = { proposal: { ...proposal, payload: null, body: '' }, by };
  addJob(client, proposal.id, { erasure: proposal.payload, at: client.clock.now(), card });
}

export const erasureProposal: ProposalKind<Erasure> = {
  name: 'forget',
  labels: ({ settings }) => ({ ...forgetMessages[settings.language].buttons, danger: true }),
  duplicateBy: 'nothing',
  confidential: true,
  refuseAccept: (client, proposal, by) =>
    mayStillErase(client, proposal, by) ? undefined : forgetMessages[client.settings.language].noLongerAllowed,
  accept: startErasure,
};

function closeCard(client: Client, { card, erasure }: Job, erased: Erased | undefined): void {
  if (!card) return;
  const messages = forgetMessages[client.settings.language];
  const lines = erased ? [messages.erased(erased), erasure.left, ...erased.pending] : [messages.grewTooLarge];
  const body = lines.filter(Boolean).join('\n\n');
  closeProposal(client, card.proposal, erased ? 'approved' : 'cancelled', { by: card.by, body });
}

async function runJob(client: Client, search: Search, id: string, signal?: AbortSignal): Promise<void> {
  const job: Job | null = JSON.parse(getState(client, jobKey(id)) ?? 'null');
  if (!job) return;
  const erased = await erase(client, search, {
    ...job,
    id,
    signal,
    save: (progress) => setState(client, jobKey(id), JSON.stringify({ ...job, progress })),
    // More may match now than the card showed.
    allows: ({ entries, rows }) => !job.card || !needsApprover(client, job.card.by.id, entries, rows),
  });
  client.commit(() => {
    setState(client, jobKey(id), undefined);
    if (erased) markApplied(client, id);
    closeCard(client, job, erased);
    // After closing the card, which may name a file by the erased words, so that no record of the card is kept.
    recordErasure(client);
    setTimer(client, 'purge', '', client.clock.now());
  });
}

const queues = new WeakMap<Client, Promise<void>>();

/** Runs a client's erasures one at a time. It does nothing if the job has already finished. */
export function finishErasure(client: Client, search: Search, id: string, signal?: AbortSignal): Promise<void> {
  const run = () => runJob(client, search, id, signal);
  const result = (queues.get(client) ?? Promise.resolve()).then(run, run);
  queues.set(client, result);
  return result;
}

/** Queues the logged erasures that this copy of the client has not applied, and returns their ids. */
export function queueUndoneErasures(client: Client | undefined, backedUpAt = Number.POSITIVE_INFINITY): string[] {
  if (!client) return [];
  return loggedErasures(client).filter((id) => {
    const { database, files } = unappliedParts(client, id);
    if (!database && !files) return false;
    if (getState(client, jobKey(id))) return true;
    const { at, messageIds, databaseCreatedAt: erasedIn, ...erasure } = readErasure(client, id);
    // A database created after the erasure holds only newer data, so there is nothing to erase. The exception is a
    // backup that had files and no database yet.
    if (databaseCreatedAt(client) > erasedIn && backedUpAt > at) {
      markApplied(client, id);
      return false;
    }
    const erased = Object.entries(messageIds).flatMap(([channel, ids]) =>
      ids.map((messageId) => ({ channel, messageId })),
    );
    client.commit(() => {
      markErased(client, erased);
      addJob(client, id, { erasure, at, repeat: { files } });
    });
    return true;
  });
}

/** Covers a database that was restored by hand while the bot was stopped. */
export function queueAllUndoneErasures(app: AdminApp, log: Log): void {
  for (const id of app.settings.clients.keys()) {
    try {
      queueUndoneErasures(app.client(id));
    } catch (error) {
      log.error({ err: error, client: id }, 'could not check whether erased words have come back');
    }
    app.release(id);
  }
}
