import path from 'node:path';
import { shardWording } from '../../../cluster/messages.ts';
import type { Place, Sender } from '../../../core/chat/events.ts';
import type { Library } from '../../../core/clients/client.ts';
import { isOperator, mayDecide } from '../../../core/clients/roles.ts';
import type { Conversation } from '../../../core/store/conversations.ts';
import type { Kit } from '../../../core/tools/tool.ts';
import { UserError } from '../../../core/util/errors.ts';
import { shortId } from '../../../core/util/ids.ts';
import { holdsSecret } from '../../../core/util/secrets.ts';
import { hasPhrase, literal } from '../../../core/util/text.ts';
import { memoryWording } from '../../memory/messages.ts';
import type { Candidate } from '../card.ts';
import { eventsOf, recordOf, type SkillEvent } from '../ledger.ts';
import { activeSkills, named } from '../library.ts';
import { skillWording } from '../messages.ts';
import { everyCandidate, openCandidates } from '../staging.ts';
import { mayShow, type Viewer } from '../visibility.ts';

const ABOUT_CANDIDATES: SkillEvent['action'][] = ['staged', 'rejected', 'deferred', 'revised', 'withdrawn'];

/** Who is working on skills, and from where: a chat, a card or the CLI. */
export interface Desk extends Kit {
  by: Sender;
  /** The client's own, then the shared one. Only the shared one when the CLI names no client. */
  libraries: Library[];
  /** Where new cards go. With none, as in the CLI, a candidate is described in the reply. */
  places: Place[];
  conversation?: Conversation;
  /** The chat event's key. A command runs again after a crash. */
  key?: string;
  /** Where the CLI was run, for local paths. A chat has none. */
  cwd?: string;
}

/** Returns Markdown, or nothing if a card says it all. A `UserError` becomes the reply. */
export type Subcommand = (desk: Desk, args: string) => string | undefined | Promise<string | undefined>;

export const wordsOf = ({ libraries, client }: Desk) => skillWording[(libraries[0] ?? client).settings.language];

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

/** On a worker, the command is passed to the gateway and run there. */
export class GatewaysToDo extends UserError {}

/** Comes before every change to a library. */
export function requireSay(desk: Desk, library: Library): void {
  requireRole(desk, library);
  if (library.copy) throw new GatewaysToDo(shardWording[library.settings.language].gatewaysToDo);
}

/** Roles are read as they are now. */
export function requireRole(desk: Desk, library: Library): void {
  const { client, by } = desk;
  if (library.parent ? mayDecide(client, by.id) : isOperator(client, by.id)) return;
  throw new UserError(library.parent ? wordsOf(desk).deciders : wordsOf(desk).operatorsOnly);
}

export const leaksInto = ({ client }: Desk, library: Library, text: string): boolean =>
  !library.parent &&
  (client.namesAnotherClient(text) || [client.settings.name, client.id].some((name) => hasPhrase(text, name)));

/** A person's reason, for the audit log. */
export function reasonFor(desk: Desk, library: Library, why: string): string | undefined {
  if (holdsSecret(why)) throw new UserError(memoryWording[library.settings.language].secret);
  if (leaksInto(desk, library, why)) throw new UserError(wordsOf(desk).whyLeaks);
  return why || undefined;
}

/** The skills that this desk can see. */
export const visibleSkills = ({ client, libraries }: Desk) =>
  activeSkills(libraries.some(({ parent }) => parent) ? client : { home: client.home });

/** The library in which a skill is live, or else once was, and its name in that ledger. `live: false` looks the other way round. */
export function locate(desk: Desk, written: string, live = true): { library: Library; name: string } {
  const active = named(visibleSkills(desk), written);
  const name = active ? path.basename(active.folder) : written;
  const known = desk.libraries.filter((library) => recordOf(library, name));
  const library = known.find((one) => Boolean(recordOf(one, name)?.hash) === live) ?? known[0];
  if (!library) throw new UserError(wordsOf(desk).noSuchSkill(literal(written || '…')));
  return { library, name };
}

export interface Located {
  library: Library;
  candidate: Candidate;
}

/** With no place, the reply goes to the asker alone. */
const viewerOf = ({ client, by, places }: Desk): Viewer => ({
  client,
  channel: places[0]?.channel ?? by.id,
  byOperator: isOperator(client, by.id),
});

export const visibleCandidates = (desk: Desk, library: Library, among = openCandidates(library)): Candidate[] =>
  among.filter((candidate) => mayShow(viewerOf(desk), library, candidate));

export const allCandidates = (desk: Desk): Located[] =>
  desk.libraries.flatMap((library) => visibleCandidates(desk, library).map((candidate) => ({ library, candidate })));

/** The latest first, without those about a candidate that cannot be shown here. */
export function visibleEvents(desk: Desk, library: Library, name?: string): SkillEvent[] {
  const { client, channel } = viewerOf(desk);
  const shown = new Set(visibleCandidates(desk, library, everyCandidate(library)).map(({ hash }) => hash));
  // A proposal that was already covered made no candidate, so its origin is unknown.
  const seesCovered = library.parent ? mayDecide(client, channel) : isOperator(client, channel);
  return eventsOf(library, name).filter(({ action, hash }) =>
    action === 'covered' ? seesCovered : !ABOUT_CANDIDATES.includes(action) || shown.has(hash ?? ''),
  );
}

export function findCandidate(desk: Desk, written: string): Located | undefined {
  const matching = allCandidates(desk).filter(
    ({ candidate }) =>
      candidate.name.toLowerCase() === written.toLowerCase() ||
      (written.length >= 4 && candidate.id.startsWith(written)),
  );
  if (matching.length < 2) return matching[0];
  throw new UserError(wordsOf(desk).whichCandidate(matching.map(({ candidate }) => shortId(candidate)).join(', ')));
}
