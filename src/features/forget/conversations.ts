// Erases from what conversations hold: transcripts, frozen prompts, open calls, cards and work that is yet to be reported.
import { and, eq } from 'drizzle-orm';
import { finishReply, stopWork } from '../../core/agent/runs.ts';
import { endSegment } from '../../core/agent/transcript.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { refreshCard } from '../../core/decisions/approval-card.ts';
import { closeProposal, pendingProposals } from '../../core/decisions/proposals.ts';
import type { Part } from '../../core/model/model.ts';
import { changeMatching, inSlices, readMatching } from '../../core/store/batches.ts';
import {
  approvals,
  calls,
  conversations,
  grants,
  inbox,
  memoryVersions,
  messages,
  segments,
} from '../../core/store/client-schema.ts';
import { getConversation, removeFromInbox, updateConversation } from '../../core/store/conversations.ts';
import { openRun } from '../../core/store/runs.ts';
import { allBackground } from '../shell/background-rows.ts';
import { tasks } from '../subagents/tables.ts';
import { updateTask } from '../subagents/task-rows.ts';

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

export interface Scrub {
  matcher: Matcher;
  reaches(audience: Audience): boolean;
  signal?: AbortSignal;
}

function helpers(client: Client, { matcher, reaches, signal }: Scrub) {
  return {
    talkOf: (id: string) => ({ client, conversation: getConversation(client, id) }),
    reached: ({ conversation }: { conversation: string }) => reaches(getConversation(client, conversation).audience),
    holding: (...columns: string[]) => ({ columns, test: matcher.mayMatch, signal }),
  };
}

/** `unread` says whose unanswered messages go too, and up to what time. */
export async function scrubOpenWork(
  client: Client,
  scrub: Scrub,
  unread?: { audiences: Audience[]; until?: number },
): Promise<void> {
  const { db } = client;
  const { matcher, reaches, signal } = scrub;
  const { talkOf, reached, holding } = helpers(client, scrub);
  const stop = (id: string) => {
    const run = openRun(client, id);
    // Its draft may hold the words.
    if (run) finishReply(talkOf(id), run, '');
    stopWork(talkOf(id));
  };

  await changeMatching(client, calls, holding('input', 'result'), (call) => {
    if (reached(call) && matcher.touches([call.input, call.result])) stop(call.conversation);
  });
  for (const { conversation, command } of allBackground(client).filter(reached)) {
    if (matcher.matches(command)) client.commit(() => stop(conversation));
  }
  // After the stops, which can move a task's result to the inbox.
  await changeMatching(client, tasks, holding('result', 'sources'), (task) => {
    const { parent: conversation, result, sources } = task;
    if (reached({ conversation })) updateTask(client, task, matcher.scrub({ result, sources }));
  });
  await changeMatching(client, inbox, holding('item'), ({ id, conversation, item }) => {
    if (!conversation || !reached({ conversation })) return;
    if (item.kind === 'message') {
      const { text, files = [], embeds = [], at } = item.event;
      const meant =
        unread?.audiences.includes(talkOf(conversation).conversation.audience) && at <= (unread.until ?? at);
      if (meant && matcher.touches([text, files.map(({ name }) => name), embeds.map((one) => one.text)]))
        removeFromInbox(client, id);
    } else if (item.kind === 'event' || item.kind === 'outcome') {
      const erased = { ...item, text: matcher.scrub(item.text) };
      if (erased.kind === 'event')
        Object.assign(erased, matcher.scrub({ sources: erased.sources, outside: erased.outside }));
      db.update(inbox).set({ item: erased }).where(eq(inbox.id, id)).run();
    }
  });
  await changeMatching(client, conversations, holding('brief'), ({ id, audience, brief }) => {
    if (brief && reaches(audience))
      updateConversation(client, id, { brief: { ...brief, prompt: matcher.scrub(brief.prompt) } });
  });
  await changeMatching(client, approvals, holding('input', 'reason', 'sources', 'preview'), (approval) => {
    const { input, reason, sources, preview } = approval;
    if (!reached(approval) || !matcher.touches([input, reason, sources, preview])) return;
    const erased = { ...matcher.scrub({ input, reason, sources, preview }), grantTarget: null, digest: '', salt: '' };
    db.update(approvals).set(erased).where(eq(approvals.id, approval.id)).run();
    refreshCard(client, { ...approval, ...erased });
  });
  await changeMatching(client, grants, holding('target'), ({ id, audience, target }) => {
    if (reaches(audience) && matcher.touches(target)) db.delete(grants).where(eq(grants.id, id)).run();
  });
  for (const proposal of pendingProposals(client)) {
    if (reaches(proposal.audience) && matcher.touches([proposal.payload, proposal.body]))
      client.commit(() => closeProposal(client, proposal, 'cancelled'));
  }
  // An older version may hold an erased fact in other words. Only which version a run had is kept.
  const test = (text: string) => reaches(text.slice(0, text.indexOf('\n')) as Audience) || matcher.mayMatch(text);
  await changeMatching(client, memoryVersions, { columns: ['audience', 'lines'], test, signal }, (version) => {
    if (reaches(version.audience) || matcher.touches(version.lines))
      db.delete(memoryVersions).where(eq(memoryVersions.hash, version.hash)).run();
  });
}

/** `spokenIn` are the conversations whose summaries may say it in other words. */
export async function scrubTranscripts(client: Client, scrub: Scrub, spokenIn: string[]): Promise<void> {
  const { db } = client;
  const { matcher, signal } = scrub;
  const { talkOf, reached, holding } = helpers(client, scrub);

  await changeMatching(client, messages, holding('parts'), (row) => {
    if (!reached(row)) return;
    const [parts, outside] = [row.parts.map((part) => scrubPart(matcher, part)), matcher.scrub(row.outside)];
    db.update(messages).set({ parts, outside }).where(eq(messages.id, row.id)).run();
  });
  const eraseSummary = (id: string) =>
    db
      .update(messages)
      .set({ parts: [{ type: 'text', text: '[erased]' }] })
      .where(and(eq(messages.conversation, id), eq(messages.summary, true)))
      .run();
  await inSlices(spokenIn, (ids) => client.commit(() => ids.forEach(eraseSummary)), { signal });

  // Any frozen prompt may hold an erased entry in other words. So may a model's reasoning, which outlasts its segment.
  const stale = new Set<string>();
  const note = (rows: { conversation: string }[]) => {
    for (const { conversation } of rows) stale.add(conversation);
  };
  await readMatching(client, segments, { columns: ['system'], test: () => true, signal }, note);
  await readMatching(client, messages, { columns: ['raw'], test: Boolean, signal }, note);
  const end = (conversation: string) => reached({ conversation }) && endSegment(talkOf(conversation));
  await inSlices([...stale], (ids) => client.commit(() => ids.forEach(end)), { size: 10, signal });
}
