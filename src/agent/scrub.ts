// Erases from what conversations hold: transcripts, frozen prompts, open calls, cards and work that is yet to be reported.
import { and, eq, isNotNull } from 'drizzle-orm';
import { refreshCard } from '../approvals/card.ts';
import { closeProposal, pendingProposals } from '../approvals/proposals.ts';
import type { Audience } from '../base/audience.ts';
import type { Client } from '../clients/client.ts';
import type { Matcher } from '../memory/matcher.ts';
import type { Part } from '../models/model.ts';
import { allBackground } from '../store/background.ts';
import { approvals, calls, grants, inbox, memoryVersions, messages, segments, tasks } from '../store/client-schema.ts';
import { getConversation } from '../store/conversations.ts';
import { updateTask } from '../store/tasks.ts';
import { stopWork } from './runs.ts';
import { endSegment } from './transcript.ts';

function scrubPart(matcher: Matcher, part: Part): Part {
  if (part.type === 'call') return { ...part, input: matcher.scrub(part.input) };
  // A note must still close, or what follows it would speak for the system.
  const text = part.text
    .split(/(^<note>|<\/note>$)/m)
    .map((piece, index) => (index % 2 ? piece : matcher.scrub(piece)))
    .join('');
  // An erased line may have opened a block of outside text, which the rest must not slip out of.
  const unbalanced = text.split('<outside>').length !== part.text.split('<outside>').length;
  // A picture may show what its text said.
  return text === part.text ? part : { ...part, text: unbalanced ? '[erased]' : text, images: undefined };
}

/** `spokenIn` are the conversations whose summaries may say it in other words. Call it inside a transaction. */
export function scrubConversations(
  client: Client,
  matcher: Matcher,
  reaches: (audience: Audience) => boolean,
  spokenIn: string[],
): void {
  const { db } = client;
  const talkOf = (id: string) => ({ client, conversation: getConversation(client, id) });
  const reached = ({ conversation }: { conversation: string }) =>
    reaches(getConversation(client, conversation).audience);

  for (const call of db.select().from(calls).all().filter(reached)) {
    if (matcher.touches([call.input, call.result])) stopWork(talkOf(call.conversation));
  }
  for (const { conversation, command } of allBackground(client).filter(reached)) {
    if (matcher.matches(command)) stopWork(talkOf(conversation));
  }
  // After the stops, which can move a task's result to the inbox.
  for (const task of db.select().from(tasks).all()) {
    const { parent: conversation, result, sources } = task;
    if (reached({ conversation })) updateTask(client, task, matcher.scrub({ result, sources }));
  }
  for (const { id, conversation, item } of db.select().from(inbox).all()) {
    if (!conversation || !reached({ conversation }) || (item.kind !== 'event' && item.kind !== 'outcome')) continue;
    const erased = { ...item, text: matcher.scrub(item.text) };
    if (erased.kind === 'event') erased.sources = matcher.scrub(erased.sources);
    db.update(inbox).set({ item: erased }).where(eq(inbox.id, id)).run();
  }
  for (const approval of db.select().from(approvals).all().filter(reached)) {
    const { input, reason, sources, preview } = approval;
    if (!matcher.touches([input, reason, sources, preview])) continue;
    const erased = { ...matcher.scrub({ input, reason, sources, preview }), grantTarget: null, digest: '', salt: '' };
    db.update(approvals).set(erased).where(eq(approvals.id, approval.id)).run();
    refreshCard(client, { ...approval, ...erased });
  }
  for (const { id, audience, target } of db.select().from(grants).all()) {
    if (reaches(audience) && matcher.touches(target)) db.delete(grants).where(eq(grants.id, id)).run();
  }
  for (const proposal of pendingProposals(client)) {
    if (reaches(proposal.audience) && matcher.touches([proposal.payload, proposal.body]))
      closeProposal(client, proposal, 'cancelled');
  }

  // An older version may hold an erased fact in other words. Only which version a run had is kept.
  for (const { hash, audience, lines } of db.select().from(memoryVersions).all()) {
    if (reaches(audience) || matcher.touches(lines))
      db.delete(memoryVersions).where(eq(memoryVersions.hash, hash)).run();
  }

  const changed = new Set(spokenIn);
  for (const row of db.select().from(messages).where(matcher.mayBeIn(client, messages.parts)).all().filter(reached)) {
    const [parts, outside] = [row.parts.map((part) => scrubPart(matcher, part)), matcher.scrub(row.outside)];
    db.update(messages).set({ parts, outside }).where(eq(messages.id, row.id)).run();
    changed.add(row.conversation);
  }
  // Any frozen prompt may hold an entry that goes too, in other words.
  const frozen = db.select({ conversation: segments.conversation }).from(segments).all();
  // So may a model's reasoning, which outlasts its segment.
  const reasoned = db
    .selectDistinct({ conversation: messages.conversation })
    .from(messages)
    .where(isNotNull(messages.raw))
    .all();
  for (const { conversation } of [...frozen, ...reasoned].filter(reached)) changed.add(conversation);
  for (const id of spokenIn) {
    db.update(messages)
      .set({ parts: [{ type: 'text', text: '[erased]' }] })
      .where(and(eq(messages.conversation, id), eq(messages.summary, true)))
      .run();
  }
  for (const id of changed) endSegment(talkOf(id));
}
