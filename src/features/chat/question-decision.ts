// The answer to one of the agent's questions. A button's subject is `call:option`, with no option for a typed answer.
import { eq } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { mayDecide, roleInChannel } from '../../core/clients/roles.ts';
import { postedCards } from '../../core/decisions/cards.ts';
import type { CardList, ClientCardSource, DecisionKind } from '../../core/decisions/kind.ts';
import { toolMessages } from '../../core/messages/tools.ts';
import { calls } from '../../core/store/client-schema.ts';
import { addTurnItem, getConversation } from '../../core/store/conversations.ts';
import { addHistory } from '../../core/store/history.ts';
import { type OpenCard, reviseCard } from '../../core/store/outbox.ts';
import { openRun } from '../../core/store/runs.ts';
import { firstTime } from '../../core/store/state.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { questionInput, questionTopic } from './tools.ts';

function waitingCall(client: Client, id: string | undefined) {
  const call = client.db
    .select()
    .from(calls)
    .where(eq(calls.id, Number(id) || 0))
    .get();
  return call?.state === 'waiting' ? call : undefined;
}

const cards: CardList<OpenCard, ClientCardSource> = {
  ...postedCards((topic) => topic.startsWith('question-')),
  visibleTo(viewer, { id }, { client }) {
    const call = waitingCall(client, id.split('-')[1]);
    return call !== undefined && viewer.reads(getConversation(client, call.conversation));
  },
};

export const questionDecision: DecisionKind<{ call: typeof calls.$inferSelect; question: string; answer: string }> = {
  verbs: ['choose'],
  cards,
  load({ client, event, subject }) {
    const [id, option] = subject.split(':');
    const call = waitingCall(client, id);
    const asked = questionInput.safeParse(call?.input).data;
    const answer = option ? asked?.options[Number(option)] : event.input?.trim();
    if (!call || !asked || !answer) return toolMessages[client.settings.language].questionClosed;
    return { call, question: asked.question, answer };
  },
  mayDecide({ client, by }, { call }) {
    const theirs = openRun(client, call.conversation)?.requesters.some(({ id }) => id === by.id);
    if (theirs && roleInChannel(client, by)) return true;
    return mayDecide(client, by.id) || toolMessages[client.settings.language].notYourQuestion;
  },
  resolve({ client, by }, { call, question, answer }) {
    const messages = toolMessages[client.settings.language];
    if (!firstTime(client, questionTopic(call.id))) return messages.questionClosed;
    const text = `${question}\n\n${messages.chose(escapeMarkdown(by.name), escapeMarkdown(answer))}`;
    reviseCard(client, questionTopic(call.id), { text }, 'final');
    const entry = { kind: 'asked', speaker: by.name, person: by.id, text: `${question}\n${answer}` } as const;
    addHistory(client, getConversation(client, call.conversation), entry);
    const outcome = { call: call.id, text: `${by.name} answered: ${answer}`, untrusted: false };
    addTurnItem(client, call.conversation, { kind: 'outcome', ...outcome });
    return undefined;
  },
};
