import { scrubConversations } from '../agent/scrub.ts';
import { casesHolding, scrubCases } from '../agent/scrub-cases.ts';
import { scrubSchedules } from '../agent/scrub-schedules.ts';
import { propose } from '../approvals/proposals.ts';
import { type Audience, audienceKind } from '../base/audience.ts';
import type { Address } from '../base/ids.ts';
import { literal } from '../base/text.ts';
import { memoryWording } from '../base/wording/memory.ts';
import { providerWording } from '../base/wording/providers.ts';
import type { Client } from '../clients/client.ts';
import { mayDecide } from '../clients/roles.ts';
import { type Erasure, eraseMatches, findMatches, type Matches, reachOf } from '../memory/forget.ts';
import { Matcher } from '../memory/matcher.ts';
import { mirrorNotes } from '../memory/notes.ts';
import {
  askProvider,
  besides,
  NO_ANSWER,
  PROVIDER_MARK,
  type ProviderAnswer,
  type ProviderHit,
} from '../memory/providers/read.ts';
import { allSpaces, namesOf, retireSpaces, spacesHolding, withhold } from '../memory/providers/spaces.ts';
import { excerpt } from '../memory/recall.ts';
import type { Search } from '../search/search.ts';
import { conversationsIn } from '../store/conversations.ts';
import { setTimer } from '../store/timers.ts';
import type { Command, CommandContext, Reply } from './command.ts';
import { changeable } from './memory.ts';
import { hitLine, providerLines } from './recall.ts';

const MOST_SHOWN = 12;
/** More of what others can read than this is not one member's to erase. */
const MOST_WITHOUT_APPROVER = 50;

const MOST_FROM_PROVIDER = 30;

/** With what only a provider holds in those words, or may hold if it could not be searched. */
type WideErasure = Erasure & { external?: Pick<ProviderHit, 'audience' | 'source'>[] };

/** The audiences whose copy at a provider must go. */
function copiesOf({ entries, rows, changes, transcripts }: Matches, { external = [] }: WideErasure): Audience[] {
  const holders = [...entries, ...rows, ...changes, ...external];
  return (holders.length ? holders : transcripts).map(({ audience }) => audience);
}

function findAll(client: Client, matcher: Matcher, erasure: Erasure): Matches {
  const matches = findMatches(client, matcher, erasure);
  const cases = casesHolding(client, matcher).filter(({ audience }) => erasure.audiences.includes(audience));
  return {
    ...matches,
    transcripts: [...matches.transcripts, ...cases.map(({ file, audience }) => ({ id: file, audience }))],
  };
}

function offer(context: CommandContext, answer: ProviderAnswer): Reply {
  const { client, search, event, scope } = context;
  const words = memoryWording[client.settings.language];
  const person = event.sender.id;
  const matcher = new Matcher(event.args);
  const aboutProvider = providerWording[client.settings.language];
  const audiences = changeable(context);
  const hits = answer.hits.filter(({ text }) => matcher.matches(text));
  const payload: WideErasure = { words: event.args, audiences, person };
  // The index may still hold a line that was deleted from its file by hand.
  mirrorNotes(client, search, payload.audiences);
  setTimer(client, 'purge', '', client.clock.now());
  const matches = findAll(client, matcher, payload);
  const { entries, rows, changes, transcripts } = matches;
  const own = [...entries, ...rows, ...changes];
  // Where the words are found here too, erasing them here is what keeps them out of the new copy.
  payload.external = hits.map(({ audience, source }) =>
    own.some((one) => one.audience === audience) ? { audience } : { audience, source },
  );
  if (answer.failed && own.length + hits.length === 0) payload.external = audiences.map((audience) => ({ audience }));
  if (copiesOf(matches, payload).length === 0) {
    const pending = spacesHolding(client, audiences).filter(({ state }) => state === 'retired');
    return [words.forgetNothing, ...(pending.length ? [aboutProvider.pending(namesOf(pending))] : [])].join('\n\n');
  }
  const copies = namesOf(spacesHolding(client, copiesOf(matches, payload)));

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
  const external = providerLines(
    client,
    besides({ ...answer, hits }, [...rows, ...entries.map(({ entry }) => entry)]),
    event.args,
    160,
  ).slice(0, MOST_SHOWN);
  const others = [...entries, ...rows].filter(({ audience }) => audience !== `private:${person}`).length;
  const needsApprover = others > MOST_WITHOUT_APPROVER && !mayDecide(client, person);
  const body = [
    [...lines, ...(more ? [`- ${words.andMore(more)}`] : []), ...external].join('\n'),
    words.forgetCounts(entries.length, rows.length, changes.length, transcripts.length),
    answer.failed && aboutProvider.notSearched(answer.name),
    copies && aboutProvider.willRebuild(copies),
    needsApprover && words.forgetNeedsApprover,
  ];
  const card = { title: words.forgetTitle, body: body.filter(Boolean).join('\n\n') };
  const place = scope.clientFacing ? { channel: person } : event.place;
  const audience = scope.clientFacing ? (`private:${person}` as const) : scope.audience;
  propose(client, { kind: 'forget', payload, audience, decider: needsApprover ? 'approver' : person, ...card }, [
    place,
  ]);
  return scope.clientFacing && !event.direct ? words.forgetInDm : undefined;
}

export const forgetCommand: Command = {
  guests: true,
  run(context) {
    const { client, event, scope } = context;
    if (new Matcher(event.args).words.length === 0) return memoryWording[client.settings.language].forgetWhat;
    if (!client.settings.memory_provider) return offer(context, NO_ANSWER);
    return askProvider(context, scope, event.args, { audiences: changeable(context), limit: MOST_FROM_PROVIDER }).then(
      (answer) => client.commit(() => offer(context, answer)),
    );
  },
};

/** Returns what is still pending, if anything is. */
function eraseCopies(client: Client, matches: Matches, erasure: WideErasure): string[] {
  if (allSpaces(client).length === 0) return [];
  const audiences = copiesOf(matches, erasure);
  for (const { audience, source } of erasure.external ?? []) if (source) withhold(client, audience, source);
  // What a provider told a conversation may be in other words.
  const readers = reachOf({ ...matches, transcripts: audiences.map((audience) => ({ id: '', audience })) });
  const told = new Matcher(PROVIDER_MARK);
  scrubConversations(client, told, readers, []);
  scrubCases(client, told, readers);
  const spaces = spacesHolding(client, audiences);
  retireSpaces(client, spaces, erasure.person);
  const words = providerWording[client.settings.language];
  return spaces.length ? [`${words.pending(namesOf(spaces))} ${words.willTell}`] : [];
}

/** Returns what the card says afterwards. Call it inside a transaction. */
export function erase(client: Client, search: Search, erasure: WideErasure): string {
  const matcher = new Matcher(erasure.words);
  const matches = findAll(client, matcher, erasure);
  const places = new Set(matches.rows.map((row) => `${row.channel} ${row.thread} ${row.audience}`));
  const spokenIn = [...new Set(matches.rows.map(({ channel }) => channel as Address))].flatMap((channel) =>
    conversationsIn(client, channel)
      .filter(({ thread, audience }) => places.has(`${channel} ${thread ?? ''} ${audience}`))
      .map(({ id }) => id),
  );
  scrubConversations(client, matcher, reachOf(matches), spokenIn);
  scrubSchedules(client, matcher, reachOf(matches));
  scrubCases(client, matcher, reachOf(matches));
  eraseMatches(client, search, matcher, matches, spokenIn);
  setTimer(client, 'purge', '', client.clock.now());
  const done = memoryWording[client.settings.language].forgotten(matches.entries.length, matches.rows.length);
  return [done, ...eraseCopies(client, matches, erasure)].join('\n\n');
}
