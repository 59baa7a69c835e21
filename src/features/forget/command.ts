import { audienceKind, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { dmOf } from '../../core/clients/roles.ts';
import type { Command, CommandContext, Reply } from '../../core/commands/command.ts';
import { backupHours } from '../../core/config/backups.ts';
import { Matcher } from '../../core/data/matcher.ts';
import { propose } from '../../core/decisions/proposals.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { damagedCopyNames, migrationCopies } from '../../core/store/migrations.ts';
import { setTimer } from '../../core/store/timers.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { changeable } from '../memory/command.ts';
import { memoryMessages } from '../memory/messages.ts';
import { mirrorNotes } from '../memory/notes.ts';
import { askProvider, besides, NO_ANSWER, type ProviderAnswer } from '../memory-providers/read.ts';
import { namesOf, spacesHolding } from '../memory-providers/spaces.ts';
import { hitLine, providerLines } from '../recall/command.ts';
import { excerpt } from '../recall/recall.ts';
import { type Erasure, heldByProvider } from './erase.ts';
import { findFiles, findSkills, isVersionOf } from './files.ts';
import { findMatches, type Matches } from './find.ts';
import { needsApprover } from './jobs.ts';
import { forgetMessages } from './messages.ts';

const MAX_CHARS = 2000;
const MAX_SHOWN = 12;
const MAX_NAMED = 40;
const MAX_FROM_PROVIDER = 30;
const EXCERPT_CHARS = 160;

const paragraphs = (parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** A sentence about some names, if there are any. */
function about(client: Client, sentence: (names: string) => string, all: string[]): string | undefined {
  const names = [...new Set(all)];
  const more = names.length - MAX_NAMED;
  const last = more > 0 ? [forgetMessages[client.settings.language].andMore(more)] : [];
  return names.length ? sentence([...names.slice(0, MAX_NAMED).map(escapeMarkdown), ...last].join(', ')) : undefined;
}

/** Searches the files and skills that can be seen from here. Only earlier versions are erased: the rest is named. */
async function searchFiles(context: CommandContext, matcher: Matcher) {
  const { client, scope } = context;
  const words = forgetMessages[client.settings.language];
  const visible = visibleAudiences(scope);
  const { files, versions, unread } = await findFiles(client, matcher, ({ audience }) => visible.includes(audience));
  const skills = await findSkills(client, matcher, scope);
  const mayErase = isVersionOf(changeable(context));
  const namesIn = (list: { name: string }[]) => list.map(({ name }) => name);
  const left = paragraphs([
    about(client, words.filesLeft, namesIn(files)),
    about(client, words.versionsLeft, namesIn(versions.filter((version) => !mayErase(version)))),
    about(client, words.skillsLeft, skills.live),
    about(client, words.candidatesLeft, skills.candidates),
    about(client, words.pastSkillsLeft, skills.past),
    about(client, words.damagedLeft, damagedCopyNames(client.folder)),
    unread > 0 && words.unread(unread),
  ]);
  const erasable = versions.filter(mayErase);
  return { left, versions: erasable, versionsLine: about(client, words.versions, namesIn(erasable)) };
}

function aboutBackups(client: Client): string {
  const words = forgetMessages[client.settings.language];
  const { backups } = client.installSettings;
  const days = backups && Math.ceil((backupHours(backups) * backups.keep) / 24);
  return `${days ? words.backups(days) : words.manualBackups} ${words.elsewhere}`;
}

function matchLines({ client, event: { args } }: CommandContext, matches: Matches, answer: ProviderAnswer): string {
  const { language } = client.settings;
  const [entries, rows] = [matches.entries.slice(0, MAX_SHOWN), matches.rows.slice(0, MAX_SHOWN)];
  const more = matches.entries.length + matches.rows.length - entries.length - rows.length;
  const onlyThere = answer.hits.length
    ? besides(answer, [...matches.rows, ...matches.entries.map(({ entry }) => entry)])
    : answer;
  return [
    ...entries.map(
      ({ audience, entry }) =>
        `- **${memoryMessages[language].audience[audienceKind(audience)]}**: ${escapeMarkdown(excerpt(entry.text, args, EXCERPT_CHARS))}`,
    ),
    ...rows.map((row) => hitLine(client, row, args, EXCERPT_CHARS)),
    ...(more ? [`- ${forgetMessages[language].andMore(more)}`] : []),
    ...providerLines(client, onlyThere, args, EXCERPT_CHARS).slice(0, MAX_SHOWN),
  ].join('\n');
}

async function offer(context: CommandContext, matcher: Matcher): Promise<Reply> {
  const { client, search, event, scope } = context;
  const [words, aboutProvider] = [forgetMessages[client.settings.language], providerMessages[client.settings.language]];
  const [person, audiences] = [event.sender.id, changeable(context)];
  const answer = client.settings.memory_provider
    ? await askProvider(context, scope, event.args, { audiences, limit: MAX_FROM_PROVIDER })
    : NO_ANSWER;
  const hits = answer.hits.filter(({ text }) => matcher.matches(text));
  const { left, versions, versionsLine } = await searchFiles(context, matcher);
  const matches = await findMatches(client, { matcher, audiences, person });
  const { entries, rows, owners, holders } = matches;

  // Where the words are found here too, erasing them here is what keeps them out of the provider's new copy.
  const external =
    answer.failed && owners.length + hits.length === 0
      ? audiences.map((audience) => ({ audience }))
      : hits.map(({ audience, source }) => (owners.includes(audience) ? { audience } : { audience, source }));
  const payload: Erasure = { words: event.args, audiences, person, external, holders };
  payload.left = paragraphs([left, aboutBackups(client)]);
  const atProvider = heldByProvider(matches, payload);

  return client.commit(() => {
    // The index may still hold a line that was deleted from its file by hand.
    mirrorNotes(client, search, audiences);
    setTimer(client, 'sweep', '', client.clock.now());
    if (atProvider.length + versions.length === 0) {
      const pending = spacesHolding(client, audiences).filter(({ state }) => state === 'retired');
      return paragraphs([words.nothing, left, pending.length > 0 && aboutProvider.pending(namesOf(pending))]);
    }
    const providers = namesOf(spacesHolding(client, atProvider));
    const tooMuch = needsApprover(client, person, entries, rows, versions);
    const body = paragraphs([
      matchLines(context, matches, { ...answer, hits }),
      words.counts(entries.length, rows.length, matches.changes, matches.transcripts),
      versionsLine,
      // Whether it does hold them would tell this person of other audiences' words.
      migrationCopies(client.folder).length > 0 && words.databaseCopy,
      answer.failed && aboutProvider.notSearched(answer.name),
      providers && aboutProvider.willRebuild(providers),
      payload.left,
      tooMuch && words.needsApprover,
    ]);
    const place = scope.clientFacing ? dmOf(client, person) : event.place;
    const audience = scope.clientFacing ? (`private:${person}` as const) : scope.audience;
    const decider = tooMuch ? 'approver' : person;
    propose(client, { kind: 'forget', payload, audience, decider, title: words.title, body }, [place]);
    return scope.clientFacing && !event.direct ? words.inDm : undefined;
  });
}

export const forgetCommand: Command = {
  name: 'forget',
  usage: { '': 'WORDS…' },
  description: { en: 'Erase something from memory and history', zh: '从记忆和历史记录中抹除内容' },
  takesHelpAsText: true,
  guests: true,
  run(context) {
    const { args } = context.event;
    const words = forgetMessages[context.client.settings.language];
    if (args.length > MAX_CHARS) return words.tooLong(args.length, MAX_CHARS);
    const matcher = new Matcher(args);
    return matcher.isEmpty ? words.what : offer(context, matcher);
  },
};
