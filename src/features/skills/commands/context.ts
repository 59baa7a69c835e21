import path from 'node:path';
import type { ChatTarget, Sender } from '../../../core/chat/events.ts';
import type { Library } from '../../../core/clients/client.ts';
import { isOperator, mayDecide } from '../../../core/clients/roles.ts';
import { shardMessages } from '../../../core/messages/shards.ts';
import type { Conversation } from '../../../core/store/conversations.ts';
import type { ClientContext } from '../../../core/tools/tool.ts';
import { UserError } from '../../../core/util/errors.ts';
import { shortId } from '../../../core/util/ids.ts';
import { containsSecret } from '../../../core/util/secrets.ts';
import { escapeMarkdown, hasPhrase } from '../../../core/util/text.ts';
import { memoryMessages } from '../../memory/index.ts';
import { mayChange, mayShow, type Viewer } from '../access.ts';
import type { Candidate } from '../card.ts';
import { eventsOf, liveFolder, recordOf, type SkillEvent, versionOf } from '../ledger.ts';
import { activeSkills, skillNamed } from '../library.ts';
import { skillMessages } from '../messages.ts';
import { everyCandidate, openCandidates } from '../staging.ts';

const ABOUT_CANDIDATES: SkillEvent['action'][] = ['staged', 'rejected', 'deferred', 'revised', 'withdrawn'];

/** Who is working on skills, and from where: a chat, a card or the CLI. */
export interface SkillsContext extends ClientContext {
  by: Sender;
  /** The client's own, then the shared one. Only the shared one when the CLI names no client. */
  libraries: Library[];
  /** Where new cards go. With none, as in the CLI, a candidate is described in the reply. */
  places: ChatTarget[];
  conversation?: Conversation;
  /** The chat event's key, to make a command idempotent when it runs again after a crash. */
  key?: string;
  /** Where the CLI was run, for local paths. A chat has none. */
  cwd?: string;
}

/** Returns the reply in Markdown, or nothing if it posted a card instead. A `UserError` becomes the reply. */
export type Subcommand = (context: SkillsContext, args: string) => string | undefined | Promise<string | undefined>;

declare module '../../../core/feature.ts' {
  interface Feature {
    /** More subcommands of `!skills`. Each is loaded when it is first used. */
    skillCommands?: { name: string; usage: string; load(): Promise<Subcommand> }[];
  }
}

export const messagesOf = ({ libraries, client }: SkillsContext) =>
  skillMessages[(libraries[0] ?? client).settings.language];

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

type Optional = string | false | undefined;

export const paragraphs = (parts: Optional[]): string => parts.filter(Boolean).join('\n\n');

/** Such as ` (pinned, stale)`, or nothing. */
export const marksOf = (marks: Optional[]): string =>
  marks.some(Boolean) ? ` (${marks.filter(Boolean).join(', ')})` : '';

/** False in the CLI without `--client`. */
export const hasClientLibrary = ({ libraries }: SkillsContext): boolean => libraries.some(({ parent }) => parent);

/** Thrown on a worker for a change to the shared library. The command is then forwarded to the gateway. */
export class GatewayOnly extends UserError {}

/** Call this before every change to a library. */
export function requireWritable(context: SkillsContext, library: Library): void {
  requireRole(context, library);
  if (library.copy) throw new GatewayOnly(shardMessages[library.settings.language].gatewaysToDo);
}

function requireRole(context: SkillsContext, library: Library): void {
  const { client, by, libraries } = context;
  const verdict = mayChange(client, by.id, library, (libraries[0] ?? client).settings.language);
  if (verdict !== true) throw new UserError(verdict);
}

export const wouldLeakInto = ({ client }: SkillsContext, library: Library, text: string): boolean =>
  !library.parent &&
  (client.namesAnotherClient(text) || [client.settings.name, client.id].some((name) => hasPhrase(text, name)));

/** Returns a person's reason for the audit log. Throws if it holds a secret, or names a client in the shared log. */
export function checkReason(context: SkillsContext, library: Library, why: string): string | undefined {
  if (containsSecret(why)) throw new UserError(memoryMessages[library.settings.language].secret);
  if (wouldLeakInto(context, library, why)) throw new UserError(messagesOf(context).whyLeaks);
  return why || undefined;
}

/** Whose skills the command reads: the client's and the shared ones, or only the shared ones. */
export const ownerOf = (context: SkillsContext) =>
  hasClientLibrary(context) ? context.client : { home: context.client.home };

export const visibleSkills = (context: SkillsContext) => activeSkills(ownerOf(context));

/** A skill's library and ledger name. Prefers the library where it is live, or with `live` false, where it is not. */
export function locate(context: SkillsContext, written: string, live = true): { library: Library; name: string } {
  const name = skillNamed(visibleSkills(context), written)?.folderName ?? written;
  const known = context.libraries.filter((library) => recordOf(library, name));
  const library = known.find((one) => Boolean(recordOf(one, name)?.hash) === live) ?? known[0];
  if (!library) throw new UserError(messagesOf(context).noSuchSkill(escapeMarkdown(written || '…')));
  return { library, name };
}

export interface FoundCandidate {
  library: Library;
  candidate: Candidate;
}

/** With no place, the reply goes to the asker alone. */
const viewerOf = ({ client, by, places }: SkillsContext): Viewer => ({
  client,
  channel: places[0]?.channel ?? by.id,
  byOperator: isOperator(client, by.id),
});

export const visibleCandidates = (
  context: SkillsContext,
  library: Library,
  among = openCandidates(library),
): Candidate[] => among.filter((candidate) => mayShow(viewerOf(context), library, candidate));

export const allCandidates = (context: SkillsContext): FoundCandidate[] =>
  context.libraries.flatMap((library) =>
    visibleCandidates(context, library).map((candidate) => ({ library, candidate })),
  );

/** The latest first, without those about a candidate that cannot be shown here. */
export function visibleEvents(context: SkillsContext, library: Library, name?: string): SkillEvent[] {
  const { client, channel } = viewerOf(context);
  const shown = new Set(visibleCandidates(context, library, everyCandidate(library)).map(({ hash }) => hash));
  // A proposal that an existing skill covered has no candidate, so its audience is unknown.
  const seesCovered = library.parent ? mayDecide(client, channel) : isOperator(client, channel);
  return eventsOf(library, name).filter(({ action, hash }) =>
    action === 'covered' ? seesCovered : !ABOUT_CANDIDATES.includes(action) || shown.has(hash ?? ''),
  );
}

export function findCandidate(context: SkillsContext, written: string): FoundCandidate | undefined {
  const matching = allCandidates(context).filter(
    ({ candidate }) =>
      candidate.name.toLowerCase() === written.toLowerCase() ||
      (written.length >= 4 && candidate.id.startsWith(written)),
  );
  if (matching.length < 2) return matching[0];
  const ids = matching.map(({ candidate }) => shortId(candidate));
  throw new UserError(messagesOf(context).whichCandidate(ids.join(', ')));
}

export function requireCandidate(context: SkillsContext, id: string): FoundCandidate {
  const found = findCandidate(context, id);
  if (!found) throw new UserError(messagesOf(context).noSuchCandidate(escapeMarkdown(id || '…')));
  return found;
}

/** The files that a candidate's card compares, and the skill's folder relative to the home. */
export function exportedCandidate(context: SkillsContext, id: string) {
  const found = requireCandidate(context, id);
  const { library, candidate } = found;
  requireRole(context, library);
  return {
    ...found,
    folder: path.relative(context.client.home, liveFolder(library, candidate.name)).split(path.sep).join('/'),
    before: versionOf(library, candidate.base),
    after: versionOf(library, candidate.hash),
  };
}
