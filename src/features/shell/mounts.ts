// A command sees the same folders as the file tools, plus skills. It can change only its own audience's folder. A
// folder with a wider audience is mounted as a staging copy, and files written there are saved to the own folder.
import fs from 'node:fs';
import path from 'node:path';
import { privateOwner, type Scope } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { type Mount, WORKSPACE } from '../../core/subprocess/job.ts';
import { codeOf, UserError } from '../../core/util/errors.ts';
import { listFolder, tryFileOperation } from '../../core/util/files.ts';
import { newId } from '../../core/util/ids.ts';
import { clip } from '../../core/util/text.ts';
import { type Location, locate, prepareChange, removeFile, TO_SHARE, type Writer } from '../files/index.ts';
import { sandboxPath, skillsFor } from '../skills/index.ts';
import {
  backUp,
  changesIn,
  copyFile,
  keepChangedVersions,
  MAX_BACKUP,
  MAX_STAGING,
  makeStagingCopy,
  type StagingCopy,
} from './copies.ts';

const SANDBOX_FOLDER = '.sandbox';
/** A command that writes more files than this gets no cards for them. */
const MAX_OFFERS = 3;

export interface Changes {
  /** Notes for the model. */
  notes: string[];
  /** Files to offer to a wider audience. */
  offers: string[];
}

export interface PreparedMounts {
  mounts: Mount[];
  /** Call this after the command has ended. */
  release(): Promise<Changes>;
}

/** How many commands use each mount point. Removing one in use would detach what is mounted on it. */
const mountPointUsers = new Map<string, number>();
const scratchInUse = new Set<string>();

const formatNames = (names: string[]): string =>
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
export async function recoverAfterCrash(client: Pick<Client, 'folder' | 'clock'>): Promise<void> {
  const parent = path.join(client.folder, SANDBOX_FOLDER);
  for (const { name } of listFolder(parent)) {
    const folder = path.join(parent, name);
    if (scratchInUse.has(folder)) continue;
    scratchInUse.add(folder);
    await keepChangedVersions(client, folder).finally(() => removeScratch(folder));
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

/** Saves what the command wrote in a staging copy to `destination`, a folder of the conversation's own audience. */
async function saveStagedChanges(writer: Writer, staging: StagingCopy, destination: Location): Promise<Changes> {
  const { written, removed } = await changesIn(staging);
  const destinationOf = (relative: string) => locate(`${destination.name}/${relative}`, writer);
  const [saved, failed, ignored]: [string[], string[], string[]] = [[], [], []];
  for (const relative of removed) {
    const own = tryFileOperation(() => destinationOf(relative));
    if (own && own.real === staging.originals.get(relative)?.real) tryFileOperation(() => removeFile(writer, own));
    else ignored.push(relative);
  }
  for (const entry of written) {
    try {
      const at = destinationOf(entry.relative);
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
    saved.length && `Saved as ${formatNames(saved)}. What others can read is unchanged. ${sharing}`,
    failed.length && `Could not be saved: ${formatNames(failed)}`,
    ignored.length && `Not deleted, because more people read them: ${formatNames(ignored)}. Use delete_file.`,
  ];
  return { notes: notes.filter((note) => typeof note === 'string'), offers };
}

async function versionNotes(client: Client, scratch: string): Promise<string[]> {
  const { kept, lost, incomplete } = await keepChangedVersions(client, scratch);
  const limits = `${MAX_BACKUP.fileMb} MB a file, ${MAX_BACKUP.totalMb} MB and ${MAX_BACKUP.files} files in all`;
  return [
    kept.length &&
      `Earlier versions are kept of ${formatNames(kept)}. A person can bring them back with the !files command.`,
    lost.length &&
      `Changed or deleted with no earlier version kept (${limits}): ${formatNames(lost)}. Tell the person.`,
    incomplete && 'The workspace has too many files to keep earlier versions of all that a command changes.',
  ].filter((note) => typeof note === 'string');
}

/** Makes the copies and mounts for one command. `wider` describes the visible folder with a wider audience. */
async function mountWorkspace(writer: Writer, scratch: string, root: Location, point: string) {
  if (privateOwner(writer.scope.audience)) {
    const own = locate('private', writer);
    await backUp(scratch, own.audience, own.real);
    const staging = await makeStagingCopy(path.join(scratch, 'staging'), [root.real, own.real], 'private');
    if (staging) makeMountPoint(staging.folder, 'private');
    const mounts = [
      { source: staging?.folder ?? root.real, target: WORKSPACE, writable: Boolean(staging) },
      { source: own.real, target: `${WORKSPACE}/private`, writable: true },
    ];
    return { mounts, wider: { staging, destination: own, advice: 'Everything but private/ was read-only' } };
  }
  await backUp(scratch, root.audience, root.real);
  const mounts = [
    { source: root.real, target: WORKSPACE, writable: root.audience === writer.scope.audience },
    // private/ is mounted outside DMs too, so a command cannot remove it or add files that only look private.
    { source: point, target: `${WORKSPACE}/private`, writable: listFolder(point).length > 0 },
  ];
  if (root.audience !== 'team') return { mounts };
  const shared = makeMountPoint(root.real, 'shared');
  const staging = await makeStagingCopy(path.join(scratch, 'staging'), [shared]);
  mounts.push({ source: staging?.folder ?? shared, target: `${WORKSPACE}/shared`, writable: Boolean(staging) });
  return { mounts, wider: { staging, destination: locate(TO_SHARE, writer), advice: 'shared/ was read-only' } };
}

export async function prepareMounts(client: Client, scope: Scope): Promise<PreparedMounts> {
  const writer = { client, scope };
  const root = locate('.', writer);
  const skills = skillsFor(client, scope).map((skill) => ({
    source: fs.realpathSync(skill.folder),
    target: sandboxPath(skill),
    writable: false,
  }));
  const point = makeMountPoint(root.real, 'private');
  mountPointUsers.set(point, (mountPointUsers.get(point) ?? 0) + 1);
  const scratch = path.join(client.folder, SANDBOX_FOLDER, newId());
  scratchInUse.add(scratch);
  const cleanUp = () => {
    const left = (mountPointUsers.get(point) ?? 1) - 1;
    if (left) mountPointUsers.set(point, left);
    else mountPointUsers.delete(point);
    // rmdir removes the mount point only if it is empty.
    if (!left) tryFileOperation(() => fs.rmdirSync(point));
    return removeScratch(scratch);
  };

  try {
    await recoverAfterCrash(client);
    fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
    const { mounts, wider } = await mountWorkspace(writer, fs.realpathSync(scratch), root, point);
    async function collectChanges(): Promise<Changes> {
      const notes = await versionNotes(client, scratch);
      if (!wider) return { notes, offers: [] };
      const tooMuch = `${wider.advice}: it is over ${MAX_STAGING.totalMb} MB or ${MAX_STAGING.entries} files, too much to copy. Write in ${wider.destination.name}/, and use share_file.`;
      if (!wider.staging) return { notes: [...notes, tooMuch], offers: [] };
      const collected = await saveStagedChanges(writer, wider.staging, wider.destination);
      return { ...collected, notes: [...notes, ...collected.notes] };
    }
    return { mounts: [...mounts, ...skills], release: () => collectChanges().finally(cleanUp) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
