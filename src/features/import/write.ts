// Writes a batch of imported items. It runs in the process that owns the home.
import type { Audience } from '../../core/chat/audience.ts';
import type { App } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { UserError } from '../../core/util/errors.ts';
import { type Placement, placeRoom } from './audiences.ts';
import { type ImportedMessage, importMessages } from './history/store.ts';
import type { Batch, Item, ItemOf } from './items.ts';
import { Ledger, type Outcome } from './ledger.ts';
import { writeSchedule, writeServer, writeSkillItem } from './write-inactive.ts';
import { writeIdentity, writeMemory } from './write-text.ts';

function writeMessages(ledger: Ledger, messages: ItemOf<'message'>[]): void {
  const { client, source, dryRun } = ledger.context;
  const fresh = new Map<Audience, ImportedMessage[]>();
  const places = new Map<string, Placement>();
  for (const { room, id, thread, at, speaker, text } of messages) {
    const key = JSON.stringify(room);
    const place = places.get(key) ?? placeRoom(ledger.context, room);
    places.set(key, place);
    if ('why' in place) ledger.leave(room.name, place.why, place.detail);
    // Two people's exports number the same small group's messages differently, so an id alone is not enough.
    else if (ledger.take('message', `${source} ${id} ${at}`, place.audience)) {
      const rows = fresh.get(place.audience) ?? [];
      rows.push({ id, thread, at, speaker, text, link: null });
      fresh.set(place.audience, rows);
    }
  }
  if (!dryRun) for (const [audience, rows] of fresh) importMessages(client, audience, rows);
}

function writeOther(ledger: Ledger, item: Exclude<Item, { kind: 'message' }>): void {
  if (item.kind === 'identity') writeIdentity(ledger, item);
  else if (item.kind === 'memory') writeMemory(ledger, item);
  else if (item.kind === 'skill') writeSkillItem(ledger, item);
  else if (item.kind === 'schedule') writeSchedule(ledger, item);
  else writeServer(ledger, item);
}

export function writeBatch(app: App, client: Client, { items, ...choices }: Batch): Outcome {
  const otherClients = [...app.settings.clients.values()].filter(({ id }) => id !== client.id);
  const ledger = new Ledger({ ...choices, client, otherClients });
  const { outcome } = ledger;
  const messages = items.filter((item) => item.kind === 'message');
  if (messages.length > 0) client.commit(() => writeMessages(ledger, messages));
  for (const item of items.filter((item) => item.kind !== 'message')) {
    const before = structuredClone(outcome.counts);
    try {
      client.commit(() => writeOther(ledger, item));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      outcome.counts = before;
      ledger.leave(item.from, 'refused', error.message);
    }
    if (item.kind === 'mcp') app.reload();
  }
  return outcome;
}
