import { scrubConversations } from '../agent/scrub.ts';
import { casesHolding, scrubCases } from '../agent/scrub-cases.ts';
import { scrubSchedules } from '../agent/scrub-schedules.ts';
import { propose } from '../approvals/proposals.ts';
import { audienceKind } from '../base/audience.ts';
import type { Address } from '../base/ids.ts';
import { literal } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import type { Client } from '../clients/client.ts';
import { mayDecide } from '../clients/roles.ts';
import { type Erasure, eraseMatches, findMatches, type Matches, reachOf } from '../memory/forget.ts';
import { Matcher } from '../memory/matcher.ts';
import { mirrorNotes } from '../memory/notes.ts';
import { excerpt } from '../memory/recall.ts';
import type { Search } from '../search/search.ts';
import { conversationsIn } from '../store/conversations.ts';
import { setTimer } from '../store/timers.ts';
import type { Command } from './command.ts';
import { changeable } from './memory.ts';
import { hitLine } from './recall.ts';

const MOST_SHOWN = 12;
/** More of what others can read than this is not one member's to erase. */
const MOST_WITHOUT_APPROVER = 50;

function findAll(client: Client, matcher: Matcher, erasure: Erasure): Matches {
  const matches = findMatches(client, matcher, erasure);
  const cases = casesHolding(client, matcher).filter(({ audience }) => erasure.audiences.includes(audience));
  return {
    ...matches,
    transcripts: [...matches.transcripts, ...cases.map(({ file, audience }) => ({ id: file, audience }))],
  };
}

export const forgetCommand: Command = {
  guests: true,
  run(context) {
    const { client, search, event, scope } = context;
    const words = memoryWording[client.settings.language];
    const person = event.sender.id;
    const matcher = new Matcher(event.args);
    if (matcher.words.length === 0) return words.forgetWhat;
    const payload: Erasure = { words: event.args, audiences: changeable(context), person };
    // The index may still hold a line that was deleted from its file by hand.
    mirrorNotes(client, search, payload.audiences);
    setTimer(client, 'purge', '', client.clock.now());
    const { entries, rows, changes, transcripts } = findAll(client, matcher, payload);
    if (entries.length + rows.length + changes.length + transcripts.length === 0) return words.forgetNothing;

    const lines = [
      ...entries
        .slice(0, MOST_SHOWN)
        .map(
          ({ audience, entry }) =>
            `- **${words.audience[audienceKind(audience)]}**: ${literal(excerpt(entry.text, event.args, 160))}`,
        ),
      ...rows.slice(0, MOST_SHOWN).map((row) => hitLine(client, row, event.args, 160)),
    ];
    const more = entries.length + rows.length - lines.length;
    const others = [...entries, ...rows].filter(({ audience }) => audience !== `private:${person}`).length;
    const needsApprover = others > MOST_WITHOUT_APPROVER && !mayDecide(client, person);
    const body = [
      [...lines, ...(more ? [`- ${words.andMore(more)}`] : [])].join('\n'),
      words.forgetCounts(entries.length, rows.length, changes.length, transcripts.length),
      needsApprover && words.forgetNeedsApprover,
    ];
    const card = { title: words.forgetTitle, body: body.filter(Boolean).join('\n\n') };
    const place = scope.clientFacing ? { channel: person } : event.place;
    const audience = scope.clientFacing ? (`private:${person}` as const) : scope.audience;
    propose(client, { kind: 'forget', payload, audience, decider: needsApprover ? 'approver' : person, ...card }, [
      place,
    ]);
    return scope.clientFacing && !event.direct ? words.forgetInDm : undefined;
  },
};

/** Returns what the card says afterwards. Call it inside a transaction. */
export function erase(client: Client, search: Search, erasure: Erasure): string {
  const matcher = new Matcher(erasure.words);
  const matches = findAll(client, matcher, erasure);
  const places = new Map(matches.rows.map((row) => [`${row.channel} ${row.thread} ${row.audience}`, row]));
  const spokenIn = [...places.values()].flatMap(({ channel, thread, audience }) =>
    conversationsIn(client, channel as Address)
      .filter((one) => (one.thread ?? '') === thread && one.audience === audience)
      .map(({ id }) => id),
  );
  scrubConversations(client, matcher, reachOf(matches), spokenIn);
  scrubSchedules(client, matcher, reachOf(matches));
  scrubCases(client, matcher, reachOf(matches));
  eraseMatches(client, search, matcher, matches, spokenIn);
  setTimer(client, 'purge', '', client.clock.now());
  return memoryWording[client.settings.language].forgotten(matches.entries.length, matches.rows.length);
}
