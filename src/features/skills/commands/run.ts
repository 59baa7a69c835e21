// `/skills` and `steward skills` are the same commands. They must run outside any transaction.
import path from 'node:path';
import { searchCatalog } from '../../../core/search/catalog/search.ts';
import { UserError } from '../../../core/util/errors.ts';
import { clip, escapeMarkdown, firstWord } from '../../../core/util/text.ts';
import { recordOf } from '../ledger.ts';
import { brokenSkills, named, type Skill } from '../library.ts';
import { finishMoves } from '../live-folders.ts';
import { reconcile } from '../reconcile.ts';
import { adoptStrays, closeStaleCards } from '../sweep.ts';
import { candidateCommands, present, pressCard } from './candidates.ts';
import {
  allCandidates,
  bullets,
  findCandidate,
  messagesOf,
  type SkillsContext,
  type Subcommand,
  visibleSkills,
} from './context.ts';
import { versionCommands } from './versions.ts';

const MAX_LISTED = 60;
const FOUND = 8;

function lineOf(context: SkillsContext, { name, description, own, folder }: Skill): string {
  const words = messagesOf(context).marks;
  const { library } = context.client;
  const record = recordOf(own ? library : library.parent, path.basename(folder));
  const marks = [own && words.own, record?.pinned && words.pinned, record?.stale && words.stale]
    .filter(Boolean)
    .join(', ');
  return `**${escapeMarkdown(name)}**${marks && ` (${marks})`}: ${escapeMarkdown(clip(description, 140))}`;
}

const list: Subcommand = (context) => {
  const words = messagesOf(context);
  const { client, libraries, places } = context;
  const skills = visibleSkills(context);
  const shown = places.length ? skills.slice(0, MAX_LISTED) : skills;
  const owner = libraries.some(({ parent }) => parent) ? client : { home: client.home };
  const broken = brokenSkills(owner).map((one) => `${escapeMarkdown(one.path)}: ${escapeMarkdown(one.reason)}`);
  const waiting = allCandidates(context).length;
  return [
    skills.length ? words.heading(skills.length) : words.noSkills,
    bullets(shown.map((skill) => lineOf(context, skill))),
    shown.length < skills.length && words.andMore(skills.length - shown.length),
    broken.length > 0 && `${words.broken}\n${bullets(broken)}`,
    waiting > 0 && words.waiting(waiting),
    words.seeHelp,
  ]
    .filter(Boolean)
    .join('\n\n');
};

const show: Subcommand = (context, name) => {
  if (!name) return list(context, '');
  const skill = named(visibleSkills(context), name);
  if (skill) return `**${escapeMarkdown(skill.name)}**: ${escapeMarkdown(skill.description)}\n\n${skill.body}`;
  const staged = findCandidate(context, name);
  if (!staged) throw new UserError(messagesOf(context).noSuchSkill(escapeMarkdown(name)));
  return present(context, staged);
};

const search: Subcommand = async (context, query) => {
  const found = await searchCatalog(visibleSkills(context), query, { embedder: context.search.embedder, limit: FOUND });
  return bullets(found.map((skill) => lineOf(context, skill))) || messagesOf(context).nothingFound;
};

const help: Subcommand = (context) => bullets(messagesOf(context).help);

const fromHub =
  (verb: 'hub' | 'install' | 'update'): Subcommand =>
  async (context, args) =>
    (await import('./hub.ts'))[verb](context, args);
const hubCommands = { hub: fromHub('hub'), install: fromHub('install'), update: fromHub('update') };

const patch: Subcommand = async (context, args) => (await import('./export.ts')).patch(context, args);

const SUBCOMMANDS = new Map(
  Object.entries({
    list,
    show,
    search,
    help,
    patch,
    ...candidateCommands,
    ...versionCommands,
    ...hubCommands,
  }),
);

/** The ledger follows the folders, and the cards follow the ledger, before the work and after it. */
export async function tended(
  { libraries }: SkillsContext,
  work: () => ReturnType<Subcommand>,
): Promise<string | undefined> {
  for (const library of libraries) {
    reconcile(library);
    adoptStrays(library, []);
    closeStaleCards(library);
  }
  const reply = await work();
  for (const library of libraries) closeStaleCards(library);
  return reply;
}

export async function runSkills(context: SkillsContext, args: string): Promise<string | undefined> {
  const [verb, rest] = firstWord(args);
  const added = context.client.features.collect('skillCommands').find(({ name }) => name === verb);
  const subcommand = SUBCOMMANDS.get(verb) ?? (await added?.load());
  const work = () => (subcommand ? subcommand(context, rest) : show(context, args.trim()));
  if (verb !== 'verify') return tended(context, work);
  for (const library of context.libraries) finishMoves(library);
  return work();
}

export const pressCandidate = (context: SkillsContext, subject: string, input?: string): Promise<string | undefined> =>
  tended(context, () => pressCard(context, subject, input));
