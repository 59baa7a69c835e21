// Lets an erasure or an edit abort the model calls that contain the old text.
// The interrupted step is then repeated from the database, without that text.
import type { MeteredModel, Purpose } from '../budget/meter.ts';
import type { Client } from '../clients/client.ts';
import { ModelError, type ModelRequest } from '../model/model.ts';

export type CallFilter = (request: ModelRequest, purpose: Purpose) => boolean;

interface Calls {
  inFlight: Set<{ request: ModelRequest; purpose: Purpose; controller: AbortController }>;
  blocks: Set<{ filter: CallFilter; lifted: Promise<unknown> }>;
}

const byClient = new WeakMap<Client, Calls>();

function callsOf(client: Client): Calls {
  const calls = byClient.get(client) ?? { inFlight: new Set(), blocks: new Set() };
  byClient.set(client, calls);
  return calls;
}

const interrupted = () => new ModelError('aborted', 'The request holds text that has been erased or edited');

export const interruptible =
  (client: Client, model: MeteredModel): MeteredModel =>
  async (request, purpose) => {
    const { inFlight, blocks } = callsOf(client);
    const block = [...blocks].find(({ filter }) => filter(request, purpose));
    if (block) {
      await block.lifted;
      throw interrupted();
    }
    const call = { request, purpose, controller: new AbortController() };
    const stopped = call.controller.signal;
    const { keep } = purpose;
    inFlight.add(call);
    try {
      const answer = await model(
        { ...request, signal: request.signal ? AbortSignal.any([request.signal, stopped]) : stopped },
        keep ? { ...purpose, keep: (whole) => stopped.aborted || keep(whole) } : purpose,
      );
      if (stopped.aborted) throw interrupted();
      return answer;
    } finally {
      inFlight.delete(call);
    }
  };

export function interruptCalls(client: Client, filter: CallFilter): void {
  for (const { request, purpose, controller } of callsOf(client).inFlight)
    if (filter(request, purpose)) controller.abort();
}

/** Aborts the matching calls, and blocks new ones until `work` has ended. */
export async function withCallsBlocked<T>(client: Client, filter: CallFilter, work: () => Promise<T>): Promise<T> {
  const { blocks } = callsOf(client);
  interruptCalls(client, filter);
  const done = work();
  const block = { filter, lifted: done.catch(() => {}) };
  blocks.add(block);
  try {
    return await done;
  } finally {
    blocks.delete(block);
  }
}
