// `/skills` and `steward skills` are the same commands. They must run outside any transaction.
import path from 'node:path';
import { UserError } from '../../../core/util/errors.ts';
import { clip, firstWord, literal } from '../../../core/util/text.ts';
import { recordOf } from '../ledger.ts';
import { brokenSkills, named, type Skill } from '../library.ts';
import { finishMoves } from '../live-folders.ts';
import { reconcile } from '../reconcile.ts';
import { searchSkills } from '../search.ts';
import { adoptStrays, closeStaleCards } from '../sweep.ts';
import { candidateCommands, present, pressCard } from './candidates.ts';
import {
  allCandidates,
  bullets,
  type Desk,
  findCandidate,
  type Subcommand,
  visibleSkills,
  wordsOf,
} from './context.ts';
import { versionCommands } from './versions.ts';

const MOST_LISTED = 60;
const FOUND = 8;

function lineOf(desk: Desk, { name, description, own, folder }: Skill): string {
  const words = wordsOf(desk).marks;
  const { library } = desk.client;
  const record = recordOf(own ? library : library.parent, path.basename(folder));
  const marks = [own && words.own, record?.pinned && words.pinned, record?.stale && words.stale]
    .filter(Boolean)
    .join(', ');
  return `**${literal(name)}**${marks && ` (${marks})`}: ${literal(clip(description, 140))}`;
}

const list: Subcommand = (desk) => {
  const words = wordsOf(desk);
  const { client, libraries, places } = desk;
  const skills = visibleSkills(desk);
  const shown = places.length ? skills.slice(0, MOST_LISTED) : skills;
  const owner = libraries.some(({ parent }) => parent) ? client : { home: client.home };
  const broken = brokenSkills(owner).map((one) => `${literal(one.path)}: ${literal(one.reason)}`);
  const waiting = allCandidates(desk).length;
  return [
    skills.length ? words.heading(skills.length) : words.noSkills,
    bullets(shown.map((skill) => lineOf(desk, skill))),
    shown.length < skills.length && words.andMore(skills.length - shown.length),
    broken.length > 0 && `${words.broken}\n${bullets(broken)}`,
    waiting > 0 && words.waiting(waiting),
    words.seeHelp,
  ]
    .filter(Boolean)
    .join('\n\n');
};

const show: Subcommand = (desk, name) => {
  if (!name) return list(desk, '');
  const skill = named(visibleSkills(desk), name);
  if (skill) return `**${literal(skill.name)}**: ${literal(skill.description)}\n\n${skill.body}`;
  const staged = findCandidate(desk, name);
  if (!staged) throw new UserError(wordsOf(desk).noSuchSkill(literal(name)));
  return present(desk, staged);
};

const search: Subcommand = async (desk, query) => {
  const found = await searchSkills(visibleSkills(desk), query, { embedder: desk.search.embedder, limit: FOUND });
  return bullets(found.map((skill) => lineOf(desk, skill))) || wordsOf(desk).nothingFound;
};

const help: Subcommand = (desk) => bullets(wordsOf(desk).help);

const fromHub =
  (verb: 'hub' | 'install' | 'update'): Subcommand =>
  async (desk, args) =>
    (await import('./hub.ts'))[verb](desk, args);
const hubCommands = { hub: fromHub('hub'), install: fromHub('install'), update: fromHub('update') };

const onCases =
  (verb: 'cases' | 'test'): Subcommand =>
  async (desk, args) =>
    (await import('../../learning/commands/cases.ts'))[verb](desk, args);
const caseCommands = { cases: onCases('cases'), test: onCases('test') };

const stats: Subcommand = async (desk, name) => (await import('../../learning/commands/stats.ts')).stats(desk, name);

const evolutionCommands: Record<string, Subcommand> = {
  evolve: async (desk, args) => (await import('../../learning/commands/evolve.ts')).evolve(desk, args),
  patch: async (desk, args) => (await import('./export.ts')).patch(desk, args),
  pr: async (desk, args) => (await import('./export.ts')).pr(desk, args),
};

const SUBCOMMANDS = new Map(
  Object.entries({
    list,
    show,
    search,
    help,
    stats,
    ...candidateCommands,
    ...versionCommands,
    ...hubCommands,
    ...caseCommands,
    ...evolutionCommands,
  }),
);

/** The ledger follows the folders, and the cards follow the ledger, before the work and after it. */
async function tended({ libraries }: Desk, work: () => ReturnType<Subcommand>): Promise<string | undefined> {
  for (const library of libraries) {
    reconcile(library);
    adoptStrays(library, []);
    closeStaleCards(library);
  }
  const reply = await work();
  for (const library of libraries) closeStaleCards(library);
  return reply;
}

export async function runSkills(desk: Desk, args: string): Promise<string | undefined> {
  const [verb, rest] = firstWord(args);
  const subcommand = SUBCOMMANDS.get(verb);
  const work = () => (subcommand ? subcommand(desk, rest) : show(desk, args.trim()));
  if (verb !== 'verify') return tended(desk, work);
  for (const library of desk.libraries) finishMoves(library);
  return work();
}

export function pressSkills(desk: Desk, subject: string, input?: string): Promise<string | undefined> {
  const [verb, id = ''] = subject.split(':');
  if (verb === 'halt') return import('../../learning/commands/evolve.ts').then(({ pressStop }) => pressStop(desk, id));
  if (/^(revert|keep):/.test(subject))
    return tended(desk, async () =>
      (await import('../../learning/commands/regression.ts')).pressSetback(desk, subject),
    );
  return tended(desk, () => pressCard(desk, subject, input));
}
