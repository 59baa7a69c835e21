// Finds the files, earlier versions, skills and database copies that hold some words.
import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Audience, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { type Scan, scanTable } from '../../core/store/batches.ts';
import { migrationCopies } from '../../core/store/migrations.ts';
import { SECOND } from '../../core/util/clock.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { MB } from '../../core/util/file-problem.ts';
import { decodeText } from '../../core/util/files.ts';
import { pacer } from '../../core/util/yield.ts';
import { kindOf, MAX_MB } from '../documents/kind.ts';
import { MAX_TEXT_MB } from '../files/text-file.ts';
import { type StoredFile, storedFiles } from '../files/versions.ts';
import { settleLeftovers } from '../shell/mounts.ts';
import { filesIn } from '../skills/bundle.ts';
import { eventsOf, versionOf } from '../skills/ledger.ts';
import { skillsFor } from '../skills/library.ts';
import { openCandidates } from '../skills/staging.ts';

const SLICE_CHARS = 50_000;
/** Each document takes a process to read, and a person is waiting for the card. */
const DOCUMENTS_TIMEOUT = 20 * SECOND;

async function textHolds(matcher: Matcher, text: string): Promise<boolean> {
  const breathe = pacer();
  for (let start = 0; start < text.length; await breathe()) {
    const end = text.indexOf('\n', start + SLICE_CHARS) + 1 || text.length;
    if (matcher.matches(text.slice(start, end))) return true;
    start = end;
  }
  return false;
}

/** Undefined if the file cannot be read as text, or if it is a document and the time for those is up. */
async function fileHolds(matcher: Matcher, file: string, timeUp?: AbortSignal): Promise<boolean | undefined> {
  try {
    const { size } = await fs.promises.stat(file);
    if (size > MAX_MB * MB) return undefined;
    const bytes = await fs.promises.readFile(file);
    const kind = kindOf(bytes);
    if (kind === 'pdf' || kind === 'zip') {
      const { readDocument } = await import('../documents/read.ts');
      return await textHolds(matcher, await readDocument(bytes, path.basename(file), timeUp));
    }
    if (kind !== 'other' || size > MAX_TEXT_MB * MB) return undefined;
    const text = decodeText(bytes);
    return text.includes('\0') ? undefined : await textHolds(matcher, text);
  } catch (error) {
    if (timeUp?.aborted || error instanceof UserError || codeOf(error)) return undefined;
    throw error;
  }
}

export interface FileMatches {
  /** Both hold the words in their text or their name. */
  files: StoredFile[];
  versions: StoredFile[];
  /** How many could not be searched, such as pictures. */
  unread: number;
}

export async function findFiles(
  client: Client,
  matcher: Matcher,
  wanted: (file: StoredFile) => boolean,
  timeUp: AbortSignal = AbortSignal.timeout(DOCUMENTS_TIMEOUT),
): Promise<FileMatches> {
  const found: FileMatches = { files: [], versions: [], unread: 0 };
  await settleLeftovers(client);
  for await (const file of storedFiles(client)) {
    if (!wanted(file)) continue;
    const holds = matcher.matches(file.relative) || (await fileHolds(matcher, file.real, timeUp));
    if (holds) (file.keptAt ? found.versions : found.files).push(file);
    else if (holds === undefined) found.unread++;
  }
  return found;
}

export interface SkillMatches {
  live: string[];
  candidates: string[];
  /** Skills of which only a version that is not live holds them. */
  past: string[];
}

/** Candidates and the ledger are the team's, and of the shared library's only this client's own candidates are. */
export async function findSkills(client: Client, matcher: Matcher, scope: Scope): Promise<SkillMatches> {
  const found: SkillMatches = { live: [], candidates: [], past: [] };
  for (const { name, folder } of skillsFor(client, scope)) {
    for (const file of filesIn(folder))
      if (!found.live.includes(name) && (await fileHolds(matcher, path.join(folder, file)))) found.live.push(name);
  }
  if (!visibleAudiences(scope).includes('team')) return found;
  const { library } = client;
  const stored = [
    ...openCandidates(library).map((one) => ({ ...one, library, list: found.candidates })),
    ...openCandidates(library.parent)
      .filter((one) => one.client === client.id)
      .map((one) => ({ ...one, library: library.parent, list: found.candidates })),
    ...eventsOf(library).map((one) => ({ ...one, library, list: found.past })),
  ];
  const read = new Set<string | null>();
  for (const { name, hash, library: from, list } of stored) {
    if (read.has(hash) || list.includes(name) || (list === found.past && found.live.includes(name))) continue;
    read.add(hash);
    for (const { bytes } of versionOf(from, hash))
      if (!list.includes(name) && kindOf(bytes) === 'other' && (await textHolds(matcher, decodeText(bytes))))
        list.push(name);
  }
  return found;
}

async function copyHolds(file: string, matcher: Matcher, reaches: (audience: Audience) => boolean): Promise<boolean> {
  const inReach = (row: string) => reaches(row.slice(0, row.indexOf('\n')) as Audience) && matcher.mayMatch(row);
  // Every release has these tables. A transcript's rows have no audience, so only the team's erasure looks at them.
  const scans: [string, Scan][] = [
    ['history', { columns: ['audience', 'text'], test: inReach }],
    ['memory_changes', { columns: ['audience', 'edits'], test: inReach }],
  ];
  if (reaches('team')) {
    scans.push(['messages', { columns: ['parts'], test: matcher.mayMatch }]);
    scans.push(['segments', { columns: ['system'], test: matcher.mayMatch }]);
  }
  const sqlite = new Sqlite(file, { readonly: true });
  try {
    for (const [table, scan] of scans) for await (const _ of scanTable(() => sqlite, table, scan)) return true;
    return false;
  } finally {
    sqlite.close();
  }
}

/** Deletes the copies of the client's database from before an upgrade that hold the words, or cannot be read. */
export async function deleteDatabaseCopies(client: Client, matcher: Matcher, reaches: (audience: Audience) => boolean) {
  for (const file of migrationCopies(client.folder))
    if (await copyHolds(file, matcher, reaches).catch(() => true)) await fs.promises.rm(file, { force: true });
}

export const isVersionOf =
  (audiences: Audience[], until = Number.POSITIVE_INFINITY) =>
  ({ audience, keptAt }: StoredFile): boolean =>
    keptAt !== undefined && keptAt <= until && audiences.includes(audience);
