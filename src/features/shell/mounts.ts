// A command sees the same folders as the file tools, plus skills. It can change only its own audience's folder. A
// folder with a wider audience is mounted as a staging copy, and files written there are saved to the own folder.
import fs from 'node:fs';
import path from 'node:path';
import { privateOwner, type Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { type Mount, WORKSPACE } from '../../core/subprocess/job.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { attempt, listFolder } from '../../core/util/files.ts';
import { newId } from '../../core/util/ids.ts';
import { clip } from '../../core/util/text.ts';
import { type Location, locate, prepareChange, removeFile, TO_SHARE, type Writer } from '../files/index.ts';
import { sandboxPath, skillsFor } from '../skills/index.ts';
import {
  backUp,
  changesIn,
  copyFile,
  keepChanged,
  MAX_BACKUP,
  MAX_STAND_IN,
  makeStandIn,
  type StandIn,
} from './copies.ts';

export const SANDBOX_FOLDER = '.sandbox';
/** A command that writes more files than this gets no cards for them. */
const MAX_OFFERS = 3;

export interface Changes {
  /** Notes for the model. */
  notes: string[];
  /** Files to offer to a wider audience. */
  offers: string[];
}

export interface Held {
  mounts: Mount[];
  /** Call this after the command has ended. */
  release(): Promise<Changes>;
}

/** How many commands use each mount point. Removing one in use would detach what is mounted on it. */
const users = new Map<string, number>();
const scratchInUse = new Set<string>();

const list = (names: string[]): string =>
  names
    .slice(0, 10)
    .map((name) => clip(name, 120))
    .join(', ') + (names.length > 10 ? ` and ${names.length - 10} more` : '');

async function removeScratch(folder: string): Promise<void> {
  // A command may have left an unreadable folder. Failing to remove it must not fail the command.
  await fs.promises.rm(folder, { recursive: true, force: true }).catch(() => {});
  scratchInUse.delete(folder);
}

/** Keeps the earlier versions from commands that a crash cut off, and removes their copies. */
export async function settleLeftovers(client: Pick<Client, 'folder' | 'clock'>): Promise<void> {
  const parent = path.join(client.folder, SANDBOX_FOLDER);
  for (const { name } of listFolder(parent)) {
    const folder = path.join(parent, name);
    if (scratchInUse.has(folder)) continue;
    scratchInUse.add(folder);
    await keepChanged(client, folder).finally(() => removeScratch(folder));
  }
}

function makeMountPoint(root: string, name: string): string {
  const point = path.join(root, name);
  if (fs.lstatSync(point, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UserError(`The workspace holds a file or link named "${name}". Commands need that name: rename it.`);
  }
  fs.mkdirSync(point, { recursive: true });
  return point;
}

/** Saves what the command wrote in a staging copy to `landing`, a folder of the conversation's own audience. */
async function collect(writer: Writer, standIn: StandIn, landing: Location): Promise<Changes> {
  const { written, removed } = await changesIn(standIn);
  const landed = (relative: string) => locate(`${landing.name}/${relative}`, writer);
  const [saved, failed, ignored]: [string[], string[], string[]] = [[], [], []];
  for (const relative of removed) {
    const own = attempt(() => landed(relative));
    if (own && own.real === standIn.originals.get(relative)?.real) attempt(() => removeFile(writer, own));
    else ignored.push(relative);
  }
  for (const entry of written) {
    try {
      const at = landed(entry.relative);
      prepareChange(writer, at);
      if (await copyFile(entry, at.real)) saved.push(at.name);
      else failed.push(entry.relative);
    } catch (error) {
      if (!(error instanceof UserError) && !codeOf(error)) throw error;
      failed.push(entry.relative);
    }
  }
  const offers = saved.length > MAX_OFFERS ? [] : saved;
  const sharing = offers.length ? 'A card to share each is posted.' : 'To share one, use share_file.';
  const notes = [
    saved.length && `Saved as ${list(saved)}. What others can read is unchanged. ${sharing}`,
    failed.length && `Could not be saved: ${list(failed)}`,
    ignored.length && `Not deleted, because more people read them: ${list(ignored)}. Use delete_file.`,
  ];
  return { notes: notes.filter((note) => typeof note === 'string'), offers };
}

async function versionNotes(client: Client, scratch: string): Promise<string[]> {
  const { kept, lost, incomplete } = await keepChanged(client, scratch);
  const limits = `${MAX_BACKUP.fileMb} MB a file, ${MAX_BACKUP.totalMb} MB and ${MAX_BACKUP.files} files in all`;
  return [
    kept.length && `Earlier versions are kept of ${list(kept)}. A person can bring them back with the !files command.`,
    lost.length && `Changed or deleted with no earlier version kept (${limits}): ${list(lost)}. Tell the person.`,
    incomplete && 'The workspace has too many files to keep earlier versions of all that a command changes.',
  ].filter((note) => typeof note === 'string');
}

/** Makes the copies and mounts for one command. `wider` describes the visible folder with a wider audience. */
async function prepare(writer: Writer, scratch: string, root: Location, point: string) {
  if (privateOwner(writer.scope.audience)) {
    const own = locate('private', writer);
    await backUp(scratch, own.audience, own.real);
    const standIn = await makeStandIn(path.join(scratch, 'stand-in'), [root.real, own.real], 'private');
    if (standIn) makeMountPoint(standIn.folder, 'private');
    const mounts = [
      { source: standIn?.folder ?? root.real, target: WORKSPACE, writable: Boolean(standIn) },
      { source: own.real, target: `${WORKSPACE}/private`, writable: true },
    ];
    return { mounts, wider: { standIn, landing: own, advice: 'Everything but private/ was read-only' } };
  }
  await backUp(scratch, root.audience, root.real);
  const mounts = [
    { source: root.real, target: WORKSPACE, writable: root.audience === writer.scope.audience },
    // private/ is mounted outside DMs too, so a command cannot remove it or add files that only look private.
    { source: point, target: `${WORKSPACE}/private`, writable: listFolder(point).length > 0 },
  ];
  if (root.audience !== 'team') return { mounts };
  const shared = makeMountPoint(root.real, 'shared');
  const standIn = await makeStandIn(path.join(scratch, 'stand-in'), [shared]);
  mounts.push({ source: standIn?.folder ?? shared, target: `${WORKSPACE}/shared`, writable: Boolean(standIn) });
  return { mounts, wider: { standIn, landing: locate(TO_SHARE, writer), advice: 'shared/ was read-only' } };
}

export async function holdMounts(client: Client, scope: Scope): Promise<Held> {
  const writer = { client, scope };
  const root = locate('.', writer);
  const skills = skillsFor(client, scope).map((skill) => ({
    source: fs.realpathSync(skill.folder),
    target: sandboxPath(skill),
    writable: false,
  }));
  const point = makeMountPoint(root.real, 'private');
  users.set(point, (users.get(point) ?? 0) + 1);
  const scratch = path.join(client.folder, SANDBOX_FOLDER, newId());
  scratchInUse.add(scratch);
  const cleanUp = () => {
    const left = (users.get(point) ?? 1) - 1;
    if (left) users.set(point, left);
    else users.delete(point);
    // rmdir removes the mount point only if it is empty.
    if (!left) attempt(() => fs.rmdirSync(point));
    return removeScratch(scratch);
  };

  try {
    await settleLeftovers(client);
    fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
    const { mounts, wider } = await prepare(writer, fs.realpathSync(scratch), root, point);
    async function settle(): Promise<Changes> {
      const notes = await versionNotes(client, scratch);
      if (!wider) return { notes, offers: [] };
      const tooMuch = `${wider.advice}: it is over ${MAX_STAND_IN.totalMb} MB or ${MAX_STAND_IN.entries} files, too much to copy. Write in ${wider.landing.name}/, and use share_file.`;
      if (!wider.standIn) return { notes: [...notes, tooMuch], offers: [] };
      const collected = await collect(writer, wider.standIn, wider.landing);
      return { ...collected, notes: [...notes, ...collected.notes] };
    }
    return { mounts: [...mounts, ...skills], release: () => settle().finally(cleanUp) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
