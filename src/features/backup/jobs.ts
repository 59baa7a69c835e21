// The scheduled backups.
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { AdminApp } from '../../core/clients/app.ts';
import { operatorPlaces } from '../../core/clients/roles.ts';
import { backupHours } from '../../core/config/backups.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { firstTimeIn, getState, setState } from '../../core/store/state.ts';
import { askChild, forkScript } from '../../core/subprocess/fork.ts';
import { DAY, HOUR } from '../../core/util/clock.ts';
import { messageOf } from '../../core/util/errors.ts';
import type { Log } from '../../core/util/log.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import type { BackupMessages } from './messages.ts';
import { archiveName, rotate } from './rotate.ts';
import type { Written } from './write.ts';

const RETRY_AFTER = HOUR;
const LAST_BACKUP = 'backups:last';
const FIRST_START = 'backups:first-start';
/** A new home has nothing to lose yet. */
const FIRST_DEFAULT_BACKUP_AFTER = HOUR;

async function backUpInChild(args: string[], signal: AbortSignal): Promise<Written> {
  const child = forkScript(import.meta.url, 'backup-child', { args, signal });
  const reply = await askChild<Written | { error: string }>(child);
  if ('error' in reply) throw new Error(reply.error);
  return reply;
}

export class BackupJobs {
  #backingUp = false;
  #failedAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly app: AdminApp,
    readonly log: Log,
    readonly signal: AbortSignal,
  ) {
    if (!getState(app.install, FIRST_START)) setState(app.install, FIRST_START, String(app.clock.now()));
  }

  async runIfDue(): Promise<void> {
    if (this.signal.aborted) return;
    const now = this.app.clock.now();
    if (this.#backingUp || !this.#isBackupDue(now)) return;
    this.#backingUp = true;
    try {
      await this.#backUp(now);
    } catch (error) {
      if (!this.signal.aborted) await this.#reportFailure(error);
    } finally {
      this.#backingUp = false;
    }
  }

  #isBackupDue(now: number): boolean {
    const { install, settings } = this.app;
    const { backups } = settings.install;
    // An absolute difference, so that setting the clock back does not delay backups.
    const since = (at: string | number | undefined) => Math.abs(now - Number(at ?? 0));
    if (backupHours(backups) === 0 || since(this.#failedAt) < RETRY_AFTER) return false;
    if (backups.every_hours === undefined && since(getState(install, FIRST_START)) < FIRST_DEFAULT_BACKUP_AFTER)
      return false;
    return since(getState(install, LAST_BACKUP)) >= backupHours(backups) * HOUR;
  }

  async #backUp(now: number): Promise<void> {
    const { home, install, settings } = this.app;
    const { backups, language } = settings.install;
    const folder = path.resolve(home, backups.folder.replace(/^~(?=$|[/\\])/, homedir));
    const prefix = `steward-${getState(install, 'id')?.slice(0, 6)}-`;
    const rotation = { folder, prefix, keep: backups.keep, now };
    let file = path.join(folder, archiveName(prefix, now));
    // Rotates before the backup to free disk space, and after it to count the new archive.
    let dropped = await rotate(rotation);
    const written = await backUpInChild([home, file, String(now), language], this.signal);
    this.signal.throwIfAborted();
    if (written.incomplete) {
      const partial = path.join(folder, archiveName(prefix, now, true));
      fs.renameSync(file, partial);
      file = partial;
    }
    const isFirst = getState(install, LAST_BACKUP) === undefined;
    setState(install, LAST_BACKUP, String(now));
    dropped += await rotate(rotation);
    this.log[written.notes.length ? 'warn' : 'info']({ file, ...written }, 'backed up');
    if (isFirst && backups.every_hours === undefined)
      await this.#notify('backups-on', DAY, ({ backupsOn }) => backupsOn(escapeMarkdown(folder), backups.keep));
    if (dropped)
      await this.#notify('backups-fewer', 7 * DAY, ({ fewerBackups }) => fewerBackups(escapeMarkdown(folder)));
  }

  async #reportFailure(error: unknown): Promise<void> {
    this.#failedAt = this.app.clock.now();
    this.log.error({ err: error }, 'the scheduled backup failed');
    await this.#notify('backup-failed', DAY, ({ backupFailed }) => backupFailed(escapeMarkdown(messageOf(error))));
  }

  /** Notifies the operators, at most once in `period` for each `key`. */
  async #notify(key: string, period: number, notice: (messages: BackupMessages) => string): Promise<void> {
    const { backupMessages } = await import('./messages.ts');
    const { install, settings } = this.app;
    const text = notice(backupMessages[settings.install.language]);
    install.commit(() => {
      if (firstTimeIn(install, key, period))
        for (const place of operatorPlaces(settings.install)) enqueueMessage(install, place, text);
    });
  }
}
