// A client's cases are in clients/<id>/cases/<skill>/. Those that ship with a skill are in its own cases/ folder.
import fs from 'node:fs';
import path from 'node:path';
import type { Audience } from '../../../core/chat/audience.ts';
import type { Client } from '../../../core/clients/client.ts';
import { messageOf } from '../../../core/util/errors.ts';
import { listFolder, readText, writeAtomically } from '../../../core/util/files.ts';
import { sha256 } from '../../../core/util/ids.ts';
import { textSimilarity } from '../../../core/util/similarity.ts';
import { type Bundle, isCaseFile, textOf } from '../../skills/index.ts';
import { type Case, parseCase, writeCase } from './format.ts';

type Owner = Pick<Client, 'folder'>;

interface CaseFile {
  /** Relative to the client's folder, or to the skill's. */
  file: string;
  case: Case;
  audience: Audience;
}

export interface Reading {
  cases: CaseFile[];
  broken: { file: string; reason: string }[];
}

/** The temporary home of a replay, inside the client's folder. */
export const SCRATCH_FOLDER = '.trial';

const MAX_REGRESSIONS = 20;
const SIMILAR = 0.8;

const casesFolder = (skill: string): string => `cases/${skill.replace('/', '-')}`;

function parseAll(files: string[], read: (file: string) => string, audience: Audience): Reading {
  const reading: Reading = { cases: [], broken: [] };
  for (const file of files) {
    try {
      const parsed = parseCase(read(file));
      reading.cases.push({ file, case: parsed, audience: parsed.audience ?? audience });
    } catch (error) {
      reading.broken.push({ file, reason: messageOf(error) });
    }
  }
  return reading;
}

const filesIn = (client: Owner, folder: string): string[] =>
  listFolder(path.join(client.folder, folder))
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.ya?ml$/i.test(entry.name))
    .map(({ name }) => `${folder}/${name}`);

export const textAt = (client: Owner, file: string): string => readText(path.join(client.folder, file)) ?? '';

export const allCaseFiles = (client: Owner): string[] =>
  listFolder(path.join(client.folder, 'cases'))
    .filter((entry) => !entry.isFile())
    .flatMap(({ name }) => filesIn(client, `cases/${name}`));

export const readCases = (client: Owner, files: string[]): Reading =>
  parseAll(files, (file) => textAt(client, file), 'team');

export const clientCases = (client: Owner, skill: string): Reading =>
  readCases(client, filesIn(client, casesFolder(skill)));

/** If two versions have the same case file, the earlier one's is used, so a candidate cannot weaken its own tests. */
export function shippedCases(...versions: Bundle[]): Reading {
  const all = versions.flat();
  const files = [...new Set(all.map(({ path }) => path).filter(isCaseFile))];
  return parseAll(files, (file) => textOf(all, file), 'shared');
}

const nameFor = (one: Case, text: string): string =>
  `${one.regression ? 'correction' : 'run'}-${sha256(text).slice(0, 12)}.yaml`;

/** A recorded case is named after its content's hash, so a mismatch means that a person edited or renamed it. */
export const isUntouched = (client: Owner, { file, case: one }: CaseFile): boolean =>
  path.basename(file) === nameFor(one, textAt(client, file));

const aboutOf = ({ request, criteria, regression }: Case): string =>
  `${request}\n${regression ? criteria?.at(-1) : ''}`;

/** The case to drop first: the older of the two most similar cases, or the oldest if none are similar. */
function leastNeeded(oldestFirst: CaseFile[]): { one: CaseFile | undefined; alike: number } {
  let least = { one: oldestFirst[0], alike: SIMILAR / 2 };
  for (const [index, one] of oldestFirst.entries()) {
    for (const newer of oldestFirst.slice(index + 1).filter(({ audience }) => audience === one.audience)) {
      const [a, b] = [aboutOf(one.case), aboutOf(newer.case)];
      const alike = a === b ? 1 : textSimilarity(a, b);
      if (alike > least.alike) least = { one, alike };
    }
  }
  return least;
}

/** Saves a recorded case, then drops near-duplicates and any cases over the limit. */
export function saveCase(client: Client, skill: string, one: Case): void {
  const text = writeCase(one);
  const added = { file: `${casesFolder(skill)}/${nameFor(one, text)}`, case: one, audience: one.audience ?? 'team' };
  const at = ({ file }: CaseFile) => path.join(client.folder, file);
  if (fs.existsSync(at(added))) return;
  const rivals = clientCases(client, skill)
    .cases.filter((kept) => Boolean(kept.case.regression) === Boolean(one.regression) && isUntouched(client, kept))
    .sort((a, b) => fs.statSync(at(a)).mtimeMs - fs.statSync(at(b)).mtimeMs);
  writeAtomically(at(added), text);
  const room = one.regression ? MAX_REGRESSIONS : client.settings.trials.cases;
  for (const kept = [...rivals, added]; ; ) {
    const { one: spare, alike } = leastNeeded(kept);
    // Two corrections can read alike and ask for different things.
    const repeats = one.regression ? alike === 1 : alike >= SIMILAR;
    if (!spare || (kept.length <= room && !repeats)) return;
    fs.rmSync(at(spare));
    kept.splice(kept.indexOf(spare), 1);
  }
}
