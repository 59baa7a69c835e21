// Lists the skills that a source offers. One that cannot be installed does not affect the others.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { MB } from '../../../core/util/files.ts';
import { type Bundle, hashOf, IGNORED_FILES, MAX_BUNDLE, MAX_FILES, parseBundle, SKILL_FILE } from '../bundle.ts';
import type { SkillSource } from '../tables.ts';
import { archiveBytes, readArchive } from './archive.ts';
import { readRepository } from './git.ts';
import type { HubMessages } from './messages.ts';
import { type Source, scrub } from './source.ts';
import { type Entry, FETCH_SECONDS, readFolder, requireDistinct, requireSafePath, type Tree } from './tree.ts';

export interface Offer {
  name: string;
  description: string;
  /** Its folder within the source; empty at the root. */
  path: string;
  /** Why it cannot be installed. */
  problem?: string;
}

export interface FetchedSkill {
  name: string;
  bundle: Bundle;
  source: SkillSource;
}

export interface FetchedSource {
  offers: Offer[];
  take(offer: Offer): Promise<FetchedSkill>;
}

const MAX_TEXT = MB;
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

const plainName = (text: string): string =>
  text.replace(/[^\p{L}\p{N}_.]+/gu, '-').match(/[\p{L}\p{N}].{0,63}/u)?.[0] ?? 'skill';

/** Repositories often mirror their skills into hidden folders for other tools, so those come last. */
const rankOf = ({ path }: Offer): number => path.split('/').length + (/(^|\/)\./.test(path) ? 100 : 0);

async function offersIn(tree: Tree, { location }: Source, messages: HubMessages): Promise<Offer[]> {
  const found = tree.entries.filter((entry) => path.posix.basename(entry.path) === SKILL_FILE);
  if (found.length === 0) {
    const link = tree.entries.find((entry) => entry.link);
    throw new UserError(link ? `${messages.noSkills} ${messages.link(link.path)}` : messages.noSkills);
  }
  const readable = found.filter(({ link, size }) => !link && size <= MAX_TEXT);
  const texts = new Map((await tree.read(readable)).map((bytes, at) => [readable[at], bytes]));
  const offers = found.map((entry): Offer => {
    const folder = entry.path.slice(0, -SKILL_FILE.length).replace(/\/$/, '');
    const name = plainName(path.basename(folder || location.replace(/\.(git|zip|tgz|tar|tar\.gz)\/?$/i, '')));
    const refused = (problem: string) => ({ name, description: '', path: folder, problem });
    const bytes = texts.get(entry);
    if (!bytes) return refused(entry.link ? messages.link(entry.path) : messages.textTooLarge(entry.path));
    try {
      const skill = parseBundle([{ path: SKILL_FILE, bytes }], name);
      return { name: PLAIN_NAME.test(skill.name) ? skill.name : name, description: skill.description, path: folder };
    } catch (error) {
      return refused(messages.unreadable(entry.path, messageOf(error)));
    }
  });
  return offers.sort((a, b) => rankOf(a) - rankOf(b) || (a.path < b.path ? -1 : 1));
}

async function take(tree: Tree, { location, ref }: Source, offer: Offer, messages: HubMessages): Promise<FetchedSkill> {
  if (offer.problem) throw new UserError(offer.problem);
  const prefix = offer.path && `${offer.path}/`;
  const entries = tree.entries.filter((entry) => entry.path.startsWith(prefix));
  for (const entry of entries) {
    requireSafePath(entry.path, messages);
    if (entry.link) throw new UserError(messages.link(entry.path));
  }
  requireDistinct(entries, messages);
  if (entries.length > MAX_FILES || entries.reduce((sum, { size }) => sum + size, 0) > MAX_BUNDLE)
    throw new UserError(messages.skillTooLarge(offer.name, MAX_FILES, MAX_BUNDLE / MB));
  const contents = await tree.read(entries);
  const bundle = entries.map((entry, at) => ({
    path: entry.path.slice(prefix.length),
    bytes: contents[at] ?? Buffer.alloc(0),
    executable: entry.executable,
  }));
  return { name: offer.name, bundle, source: { location, path: offer.path, ref, pin: tree.commit ?? hashOf(bundle) } };
}

function explain(error: unknown, source: Source, messages: HubMessages): never {
  if (error instanceof UserError) throw error;
  if (error instanceof Error && error.name === 'TimeoutError') throw new UserError(messages.timedOut(FETCH_SECONDS));
  const cause = error instanceof Error && error.cause ? error.cause : error;
  throw new UserError(messages.failed(scrub(messageOf(cause), source)));
}

const isWanted = (entry: Entry): boolean => !entry.path.split('/').some((part) => IGNORED_FILES.test(part));

/** Fetches the source, and keeps it for as long as `use` runs. Any problem with the source is a `UserError`. */
export async function withFetchedSource<T>(
  source: Source,
  messages: HubMessages,
  use: (fetched: FetchedSource) => T | Promise<T>,
): Promise<T> {
  const scratch = source.kind === 'git' ? await fs.mkdtemp(path.join(os.tmpdir(), 'steward-hub-')) : undefined;
  const fail = (error: unknown) => explain(error, source, messages);
  const open = async (): Promise<Tree> => {
    if (scratch) return readRepository(source, scratch, messages);
    if (source.kind === 'folder') return readFolder(source.location, messages);
    return readArchive(await archiveBytes(source, messages), messages);
  };
  try {
    const whole = await open().catch(fail);
    const tree = { ...whole, entries: whole.entries.filter(isWanted) };
    const offers = await offersIn(tree, source, messages).catch(fail);
    return await use({ offers, take: (offer) => take(tree, source, offer, messages).catch(fail) });
  } finally {
    if (scratch) await fs.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** By its name, else its path, else its folder's name. */
export const offerNamed = (offers: Offer[], written: string): Offer | undefined =>
  offers.find(({ name }) => name.toLowerCase() === written.toLowerCase()) ??
  offers.find((offer) => offer.path === written) ??
  offers.find((offer) => path.posix.basename(offer.path) === written);
