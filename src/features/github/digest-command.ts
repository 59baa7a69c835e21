// `/digest` keeps a cursor of its own for each channel, and never moves a schedule's.

import type { Client } from '../../core/clients/client.ts';
import type { CommandContext, Reply } from '../../core/commands/command.ts';
import { addHistory } from '../../core/store/history.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { getState, setState } from '../../core/store/state.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Address } from '../../core/util/ids.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { allSchedules, scheduleMessages } from '../schedules/index.ts';
import { isTeamOnly, messagesOf } from './access.ts';
import { sinceText, writeDigest } from './digest.ts';
import { type Cursor, firstCursor, gather, parseCursor } from './gather.ts';

const keyOf = (channel: Address) => `digest:${channel}`;

/** Where the channel's latest digest of all the client's repositories ended. */
function latestCursor(client: Client, channel: Address): Cursor {
  const scheduled = allSchedules(client).flatMap(({ plan: { source, destination }, cursor }) =>
    source.kind === 'digest' && !source.repositories && destination.channel === channel ? [cursor] : [],
  );
  const manual: unknown = JSON.parse(getState(client, keyOf(channel)) ?? 'null');
  const known = [manual, ...scheduled].flatMap((one) => parseCursor(one) ?? []);
  return known.sort((a, b) => b.readAt - a.readAt)[0] ?? firstCursor(client.clock.now());
}

export async function runDigest(context: CommandContext): Promise<Reply> {
  const { client, event, scope } = context;
  const { place } = event;
  const { timezone, language } = client.settings;
  if (scope.clientFacing && isTeamOnly(client)) return escapeMarkdown(messagesOf(client).teamOnly(client.id));
  const last = latestCursor(client, place.channel);
  const gathered = await gather(client, last).catch((error: unknown) => {
    throw error instanceof UserError ? new UserError(escapeMarkdown(error.message)) : error;
  });
  const options = { since: last.readAt, timezone, clientFacing: false };
  const digest = await writeDigest(context, gathered, options);
  const unread =
    gathered.unread.length > 0 && scheduleMessages[language].unread(escapeMarkdown(gathered.unread.join('; ')));
  const text = [digest || messagesOf(client).nothingNew(sinceText(options)), unread].filter(Boolean).join('\n\n');
  // In a client-facing channel only the sender sees the reply, so the channel's cursor stays.
  if (!digest || scope.clientFacing) return text;
  client.commit(() => {
    enqueueMessage(client, place, text);
    addHistory(client, { ...place, ...scope }, { kind: 'answer', speaker: 'Steward', text, untrusted: true });
    setState(client, keyOf(place.channel), JSON.stringify(gathered.cursor));
  });
  return undefined;
}
