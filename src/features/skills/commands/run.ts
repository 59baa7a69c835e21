// `/skills` and `steward skills` are the same commands. They must run outside any transaction.

import { searchCatalog } from '../../../core/search/catalog/search.ts';
import { UserError } from '../../../core/util/errors.ts';
import { clip, escapeMarkdown, firstWord } from '../../../core/util/text.ts';
import { recordOf } from '../ledger.ts';
import { brokenSkills, type Skill, skillNamed } from '../library.ts';
import { finishMoves } from '../live-folders.ts';
import { withSyncedLibraries } from '../maintenance.ts';
import { candidateCommands, showCandidate } from './candidates.ts';
import {
  allCandidates,
  bullets,
  findCandidate,
  marksOf,
  messagesOf,
  ownerOf,
  paragraphs,
  type SkillsContext,
  type Subcommand,
  visibleSkills,
} from './context.ts';
import { versionCommands } from './versions.ts';

const MAX_LISTED = 60;
const FOUND = 8;

function lineOf(context: SkillsContext, { name, description, own, folderName }: Skill): string {
  const messages = messagesOf(context).marks;
  const { library } = context.client;
  const record = recordOf(own ? library : library.parent, folderName);
  const marks = marksOf([own && messages.own, record?.pinned && messages.pinned, record?.stale && messages.stale]);
  return `**${escapeMarkdown(name)}**${marks}: ${escapeMarkdown(clip(description, 140))}`;
}

const list: Subcommand = (context) => {
  const messages = messagesOf(context);
  const skills = visibleSkills(context);
  const shown = context.places.length ? skills.slice(0, MAX_LISTED) : skills;
  const broken = brokenSkills(ownerOf(context)).map(
    (one) => `${escapeMarkdown(one.path)}: ${escapeMarkdown(one.reason)}`,
  );
  const waiting = allCandidates(context).length;
  return paragraphs([
    skills.length ? messages.heading(skills.length) : messages.noSkills,
    bullets(shown.map((skill) => lineOf(context, skill))),
    shown.length < skills.length && messages.andMore(skills.length - shown.length),
    broken.length > 0 && `${messages.broken}\n${bullets(broken)}`,
    waiting > 0 && messages.waiting(waiting),
    messages.seeHelp,
  ]);
};

const show: Subcommand = (context, name) => {
  if (!name) return list(context, '');
  const skill = skillNamed(visibleSkills(context), name);
  if (skill) return `**${escapeMarkdown(skill.name)}**: ${escapeMarkdown(skill.description)}\n\n${skill.body}`;
  const staged = findCandidate(context, name);
  if (!staged) throw new UserError(messagesOf(context).noSuchSkill(escapeMarkdown(name)));
  return showCandidate(context, staged);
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
  Object.entries({ list, show, search, help, patch, ...candidateCommands, ...versionCommands, ...hubCommands }),
);

export async function runSkills(context: SkillsContext, args: string): Promise<string | undefined> {
  const [verb, rest] = firstWord(args);
  const added = context.client.features.collect('skillCommands').find(({ name }) => name === verb);
  const subcommand = SUBCOMMANDS.get(verb) ?? (await added?.load());
  const work = () => (subcommand ? subcommand(context, rest) : show(context, args.trim()));
  if (verb !== 'verify') return withSyncedLibraries(context.libraries, work);
  for (const library of context.libraries) finishMoves(library);
  return work();
}
