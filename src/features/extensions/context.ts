import type { Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { proposeToApprovers } from '../../core/decisions/proposals.ts';
import type { Extension, ExtensionContext } from '../../core/extension.ts';
import { enqueueMessage, placeOf } from '../../core/store/outbox.ts';
import { setTimer } from '../../core/store/timers.ts';
import { type Address, newId } from '../../core/util/ids.ts';
import { storageOf } from './storage.ts';

/** Where an extension's work began. It is stored with its cards and jobs. */
export interface Origin extends Scope {
  channel: Address;
  thread: string | null;
}

/** A card's payload, or a scheduled run. */
export interface Stored {
  origin: Origin;
  data: unknown;
}

/** The stored kind of an extension's card or job. Built-in kinds have no slash. */
export const storedKind = (extension: Extension, name: string): string => `${extension.name}/${name}`;

export function extensionContext(extension: Extension, client: Client, from: Origin): ExtensionContext {
  const origin = {
    channel: from.channel,
    thread: from.thread,
    audience: from.audience,
    clientFacing: from.clientFacing,
  };
  const { audience, clientFacing } = origin;
  const { id, name, language, timezone } = client.settings;
  const kindOf = (list: 'cards' | 'jobs', wanted: string) => {
    if (extension[list]?.some((one) => one.name === wanted)) return storedKind(extension, wanted);
    throw new Error(`The extension ${extension.name} has no "${wanted}" among its ${list}.`);
  };
  return {
    client: { id, name, language, timezone },
    clientFacing,
    storage: storageOf(client, extension.name, audience, 'value'),
    now: () => client.clock.now(),
    variable: (variable) => client.variable(variable),
    post: (text) => void client.commit(() => enqueueMessage(client, placeOf(origin), text)),
    postCard(card, { title, body, data }) {
      const payload: Stored = { origin, data };
      proposeToApprovers({ client, conversation: origin }, { kind: kindOf('cards', card), payload, title, body });
    },
    schedule(job, at, data) {
      const [kind, run] = [kindOf('jobs', job), newId()];
      if (!Number.isFinite(Number(at))) throw new Error(`The job "${job}" needs a valid time, and got ${at}.`);
      client.commit(() => {
        // The data is not put in the timer, where `/forget` would miss it.
        storageOf(client, extension.name, audience, 'job').set(run, { origin, data } satisfies Stored);
        setTimer(client, kind, `${audience} ${run}`, Number(at));
      });
    },
  };
}
