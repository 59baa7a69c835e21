import path from 'node:path';
import { systemClock } from '../../base/clock.ts';
import { UserError } from '../../base/errors.ts';
import { createLog } from '../../base/log.ts';
import { clip, oneLine } from '../../base/text.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { prepareHome } from '../../clients/home.ts';
import { Search } from '../../search/search.ts';
import { SKILL_FILE } from '../../skills/bundle.ts';
import { activeSkills, brokenSkills } from '../../skills/library.ts';
import { searchSkills } from '../../skills/search.ts';
import { type Invocation, limitOf, print, printJson, tell } from '../command.ts';
import { inputLines } from '../input.ts';
import { findClient, inspectSettings } from '../settings.ts';
import { checkFolder, isFolder } from '../skill-folder.ts';

const LIMIT = { usual: 5, most: 1000 };
const LONGEST_SHOWN = 200;

interface Hit {
  name: string;
  description: string;
  path: string;
}

function skillsUnder(folder: string, { say, flags }: Invocation): Hit[] {
  if (flags.client) throw new UserError(say.dirOrClient);
  if (!isFolder(folder)) throw new UserError(say.noSuchFolder(folder));
  const report = checkFolder(folder);
  if (report.length === 0) tell(say.noSkillFiles(folder));
  for (const row of report) if (!row.ok) tell(say.skippedSkill(row.path, row.reason));
  return report.filter(({ ok }) => ok).map(({ name, description, path }) => ({ name, description, path }));
}

function liveSkills({ home, say, flags }: Invocation): Hit[] {
  prepareHome(home);
  const id = flags.client && findClient(inspectSettings(home).settings, flags.client, say);
  const owner = { home, folder: id && path.join(home, 'clients', id) };
  for (const broken of brokenSkills(owner)) tell(say.skippedSkill(broken.path, broken.reason));
  return activeSkills(owner).map(({ name, description, folder }) => ({
    name,
    description,
    path: path.join(folder, SKILL_FILE),
  }));
}

const asLine = ({ name, description }: Hit): string => `${name}: ${clip(oneLine(description), LONGEST_SHOWN)}`;

export async function run(invocation: Invocation): Promise<undefined> {
  const { home, say, flags, operands } = invocation;
  const limit = limitOf(invocation, LIMIT.usual, LIMIT.most);
  const skills = flags.dir ? skillsUnder(flags.dir, invocation) : liveSkills(invocation);
  if (operands.length === 0 && process.stdin.isTTY) tell(say.typeQueries);

  const env = readEnvironment(home, process.env);
  const search = new Search({ env, clock: systemClock, log: createLog('warn'), onProgress: tell });
  try {
    for await (const query of operands.length > 0 ? [operands.join(' ')] : inputLines(process.stdin)) {
      const hits = await searchSkills(skills, query, { embedder: search.embedder, limit, wait: true });
      if ('json' in flags) printJson(hits);
      else if (hits.length === 0) tell(say.nothingFound(oneLine(query)));
      else print(hits.map(asLine).join('\n') + (operands.length > 0 ? '' : '\n'));
    }
  } finally {
    await search.close();
  }
}
