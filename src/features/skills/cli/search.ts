import path from 'node:path';
import { type Invocation, parseLimit, print, printJson, printNotice } from '../../../core/cli/command.ts';
import { inputLines } from '../../../core/cli/input.ts';
import { flaggedClient } from '../../../core/cli/settings.ts';
import { prepareHome } from '../../../core/clients/home.ts';
import { readEnvironment } from '../../../core/config/environment.ts';
import { searchCatalog } from '../../../core/search/catalog/search.ts';
import { Search } from '../../../core/search/search.ts';
import { systemClock } from '../../../core/util/clock.ts';
import { UserError } from '../../../core/util/errors.ts';
import { isFolder } from '../../../core/util/folders.ts';
import { createLog } from '../../../core/util/log.ts';
import { clip, oneLine } from '../../../core/util/text.ts';
import { SKILL_FILE } from '../bundle.ts';
import { activeSkills, brokenSkills } from '../library.ts';
import { type Checked, checkFolder, skillCliMessages } from './check.ts';

const LIMIT = { usual: 5, most: 1000 };
const MAX_SHOWN = 200;

type Hit = Pick<Checked, 'name' | 'description' | 'path'>;

function skillsUnder(folder: string, { language, flags }: Invocation): Hit[] {
  const messages = skillCliMessages[language];
  if (flags.client) throw new UserError(messages.dirOrClient);
  if (!isFolder(folder)) throw new UserError(messages.noSuchFolder(folder));
  const report = checkFolder(folder);
  if (report.length === 0) printNotice(messages.noSkillFiles(folder));
  for (const row of report) if (!row.ok) printNotice(messages.skippedSkill(row.path, row.reason));
  return report.filter(({ ok }) => ok).map(({ name, description, path }) => ({ name, description, path }));
}

function liveSkills(invocation: Invocation): Hit[] {
  const { home } = invocation;
  const messages = skillCliMessages[invocation.language];
  prepareHome(home);
  const id = flaggedClient(invocation);
  const owner = { home, folder: id && path.join(home, 'clients', id) };
  for (const broken of brokenSkills(owner)) printNotice(messages.skippedSkill(broken.path, broken.reason));
  return activeSkills(owner).map(({ name, description, folder }) => ({
    name,
    description,
    path: path.join(folder, SKILL_FILE),
  }));
}

const asLine = ({ name, description }: Hit): string => `${name}: ${clip(oneLine(description), MAX_SHOWN)}`;

export async function run(invocation: Invocation): Promise<undefined> {
  const { home, messages, flags, operands } = invocation;
  const limit = parseLimit(invocation, LIMIT.usual, LIMIT.most);
  const skills = flags.dir ? skillsUnder(flags.dir, invocation) : liveSkills(invocation);
  if (operands.length === 0 && process.stdin.isTTY) printNotice(messages.typeQueries);

  const env = readEnvironment(home, process.env);
  const search = new Search({ env, clock: systemClock, log: createLog('warn'), onProgress: printNotice });
  try {
    for await (const query of operands.length > 0 ? [operands.join(' ')] : inputLines(process.stdin)) {
      const hits = await searchCatalog(skills, query, { embedder: search.embedder, limit, wait: true });
      if ('json' in flags) printJson(hits);
      else if (hits.length === 0) printNotice(messages.nothingFound(oneLine(query)));
      else print(hits.map(asLine).join('\n') + (operands.length > 0 ? '' : '\n'));
    }
  } finally {
    await search.close();
  }
}
