// Reads the live skills from systems/, in the shared library and in a client's own.
import fs from 'node:fs';
import path from 'node:path';
import type { Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { codeOf, messageOf, UserError } from '../../core/util/errors.ts';
import { fileStamp, listFolder } from '../../core/util/files.ts';
import { sha256 } from '../../core/util/ids.ts';
import { SKILL_FILE } from './bundle.ts';
import { type ParsedSkill, parseSkill } from './format.ts';

export interface Skill extends Omit<ParsedSkill, 'warnings'> {
  folder: string;
  /** Its name in the ledger. `name` comes from its header, and may differ. */
  folderName: string;
  /** The hash of its SKILL.md. */
  hash: string;
  /** From the client's own library, not the shared one. */
  own: boolean;
}

interface Owner {
  home: string;
  /** The client's folder. Without one, only the shared library is read. */
  folder?: string;
}

type Broken = { folder: string; reason: string };
type Reading = { folder: string; stamp: string } & ({ skill: Skill } | { reason: string });

const MAX_BYTES = 2 ** 20;

/** By library, then by skill folder. Each read replaces the library's map, so deleted skills drop out. */
const cache = new Map<string, Map<string, Reading>>();

export const readFailure = (error: unknown): string =>
  codeOf(error) ? `It cannot be read (${codeOf(error)}).` : messageOf(error);

export function readSkillFile(file: string): ParsedSkill & Pick<Skill, 'folderName' | 'hash'> {
  const stat = fs.statSync(file);
  if (!stat.isFile()) throw new UserError('It is not a file.');
  if (stat.size > MAX_BYTES) throw new UserError('It is larger than 1 MB. Move the details into other files.');
  const bytes = fs.readFileSync(file);
  const folderName = path.basename(path.dirname(path.resolve(file)));
  return { ...parseSkill(decodeText(bytes), folderName), folderName, hash: sha256(bytes) };
}

function read(folder: string, own: boolean, earlier: Reading | undefined): Reading {
  let stamp = '';
  try {
    stamp = fileStamp(path.join(folder, SKILL_FILE));
    if (!stamp) return { folder, stamp, reason: `The folder has no ${SKILL_FILE}. The name is case-sensitive.` };
    if (earlier?.stamp === stamp) return earlier;
    const { warnings: _, ...skill } = readSkillFile(path.join(folder, SKILL_FILE));
    return { folder, stamp, skill: { ...skill, folder, own } };
  } catch (error) {
    // A system error may be temporary, so it is not cached.
    return { folder, stamp: codeOf(error) ? '' : stamp, reason: readFailure(error) };
  }
}

const keyOf = (name: string): string => name.normalize().toLowerCase();
const folderKey = ({ folder }: { folder: string }): string => keyOf(path.basename(folder));

function readLibrary(base: string | undefined, own: boolean): { skills: Skill[]; broken: Broken[] } {
  if (!base) return { skills: [], broken: [] };
  const systems = path.join(base, 'skills', 'systems');
  let entries: fs.Dirent[];
  try {
    entries = listFolder(systems);
  } catch (error) {
    return { skills: [], broken: [{ folder: systems, reason: readFailure(error) }] };
  }
  const readings = entries
    .filter((entry) => !entry.isFile() && !/^(\.|__MACOSX$)/.test(entry.name))
    .map(({ name }) => path.join(systems, name))
    .map((folder) => read(folder, own, cache.get(systems)?.get(folder)));
  cache.set(systems, new Map(readings.map((reading) => [reading.folder, reading])));

  const broken: Broken[] = readings.filter((reading) => 'reason' in reading);
  // A copied folder keeps the name in its header. The skill in the folder of that name is the original.
  const isCopy = (skill: Skill) => Number(keyOf(skill.name) !== folderKey(skill));
  const loaded = readings.flatMap((reading) => ('skill' in reading ? [reading.skill] : []));
  const byName = new Map<string, Skill>();
  for (const skill of loaded.sort((a, b) => isCopy(a) - isCopy(b))) {
    const first = byName.get(keyOf(skill.name));
    if (first)
      broken.push({ folder: skill.folder, reason: `The skill in ${path.basename(first.folder)} has the same name.` });
    else byName.set(keyOf(skill.name), skill);
  }
  return { skills: [...byName.values()], broken };
}

/** Sorted by name. Even a broken client skill hides the shared one of its name, or the wrong procedure would run. */
export function activeSkills(client: Owner): Skill[] {
  const own = readLibrary(client.folder, true);
  const hidden = new Set([...own.skills.map(({ name }) => keyOf(name)), ...own.broken.map(folderKey)]);
  const shared = readLibrary(client.home, false).skills.filter(({ name }) => !hidden.has(keyOf(name)));
  return [...own.skills, ...shared].sort((a, b) => (keyOf(a.name) < keyOf(b.name) ? -1 : 1));
}

/** Each path is relative to the home. */
export const brokenSkills = (client: Owner): { path: string; reason: string }[] =>
  [...readLibrary(client.home, false).broken, ...readLibrary(client.folder, true).broken].map(({ folder, reason }) => ({
    path: path.relative(client.home, path.join(folder, SKILL_FILE)),
    reason,
  }));

/** The client's own people get no skill that is marked for the team, or that names another client. */
export const isAllowedIn = (client: Client, { clientFacing }: Scope, skill: Omit<ParsedSkill, 'warnings'>): boolean =>
  !clientFacing ||
  (skill.metadata.audience?.trim().toLowerCase() !== 'team' &&
    !client.namesAnotherClient(`${skill.name}\n${skill.description}\n${skill.body}`));

export const skillsFor = (client: Client, scope: Scope): Skill[] =>
  activeSkills(client).filter((skill) => isAllowedIn(client, scope, skill));

/** Finds a skill by its name or its folder's name, in any letter case. */
export function skillNamed(skills: Skill[], written: string): Skill | undefined {
  const key = keyOf(written.trim());
  return skills.find(({ name }) => keyOf(name) === key) ?? skills.find((skill) => folderKey(skill) === key);
}
