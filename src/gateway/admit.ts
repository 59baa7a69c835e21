// Decides what an event means to its client, and commits it there.
import type { Scope } from '../base/audience.ts';
import type { MessageEvent, PersonEvent, ReactionEvent } from '../base/events.ts';
import { platformOf } from '../base/ids.ts';
import type { Invocation, Role } from '../base/inbox.ts';
import { gatewayWording } from '../base/wording/gateway.ts';
import type { Client } from '../clients/client.ts';
import { roleIn, roleInChannel } from '../clients/roles.ts';
import { answer } from '../commands/command.ts';
import {
  addOrder,
  addTurnItem,
  type Conversation,
  createConversation,
  findConversation,
  unheardFiles,
  updateConversation,
} from '../store/conversations.ts';
import { addHistory } from '../store/history.ts';
import { firstTime, setState } from '../store/state.ts';
import { refusedAsExcess } from './excess.ts';

/** Who reads where the event arose, and the sender's role there. With no role they may not talk to the bot. */
export function standing(
  client: Client,
  { direct, external, place, sender }: PersonEvent | ReactionEvent,
): { scope: Scope; role?: Role } {
  if (direct) {
    const role = roleIn(client, sender.id);
    return { scope: { audience: `private:${sender.id}`, clientFacing: role === 'guest' }, role };
  }
  const shared = external || client.settings.shared_channels.includes(place.channel);
  const scope: Scope = { audience: shared ? 'shared' : 'team', clientFacing: shared };
  return { scope, role: roleInChannel(client, sender, scope) };
}

/** In a Slack thread, someone who is alone with the bot need not mention it again. */
function addressesBot(event: MessageEvent, conversation: Conversation | undefined): boolean {
  if (event.direct || event.addressee === 'bot') return true;
  if (event.addressee === 'other' || platformOf(event.place.channel) !== 'slack') return false;
  return conversation?.voices.every((voice) => voice === event.sender.id) ?? false;
}

function admitMessage(client: Client, event: MessageEvent, scope: Scope, mayTalk: boolean): void {
  const { place, sender, messageId, text, link, at } = event;
  const existing = findConversation(client, place, scope);
  const asked = mayTalk && addressesBot(event, existing);
  if (asked && refusedAsExcess(client, event)) return;
  if (text && (asked || (client.settings.keep_history && !event.direct))) {
    const who = { speaker: sender.name, person: sender.id, untrusted: !mayTalk || Boolean(event.forwarded) };
    addHistory(
      client,
      { ...place, ...scope },
      { kind: asked ? 'asked' : 'overheard', messageId, text, link, at, ...who },
    );
  }
  const conversation = asked ? (existing ?? createConversation(client, place, scope)) : existing;
  if (!conversation) return;
  // Two voices are enough to know that people talk to each other here.
  const voices = [...new Set([...conversation.voices, sender.id])].slice(0, 2);
  updateConversation(client, conversation.id, { voices, activeAt: client.clock.now() });
  if (asked) addTurnItem(client, conversation.id, { kind: 'message', event });
  else if (mayTalk && event.files && event.inThread) setState(client, unheardFiles(conversation.id), 'yes');
}

export function admit(client: Client, event: PersonEvent | Invocation): void {
  client.commit(() => {
    if (!firstTime(client, event.key)) return;
    const { scope, role } = standing(client, event);
    if (event.kind === 'press') addOrder(client, { kind: 'press', event });
    else if (event.kind === 'message' && event.setup && scope.clientFacing && role)
      answer(client, event, gatewayWording[client.settings.language].setUpElsewhere, true);
    else if (event.kind === 'message') admitMessage(client, event, scope, role !== undefined);
    else if (role) {
      if (!refusedAsExcess(client, event)) addOrder(client, { kind: 'command', event, scope, role });
    } else if (event.replyHandle) answer(client, event, gatewayWording[client.settings.language].notAllowed, true);
  });
}

/** In one transaction. False if none was stored: each is then tried alone, where its failure is dealt with. */
export function admitAll(client: Client, events: (PersonEvent | Invocation)[]): boolean {
  try {
    client.commit(() => {
      for (const event of events) admit(client, event);
    });
    return true;
  } catch {
    return false;
  }
}
