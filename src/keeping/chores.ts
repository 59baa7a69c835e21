// What the configuration asks for regularly: backups, and each client's night of retention.
import { fork } from 'node:child_process';
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { DAY, HOUR, localDate } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { literal } from '../base/text.ts';
import type { Directory } from '../clients/directory.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { listFolder } from '../store/files.ts';
import { say } from '../store/outbox.ts';
import { firstTimeIn, getState, setState } from '../store/state.ts';
import { setTimer } from '../store/timers.ts';
import type { Written } from './write.ts';

const NIGHT = 3 * HOUR;
const RETRY_AFTER = HOUR;
const LAST_BACKUP = 'backups:last';

function backUpApart(args: string[], signal: AbortSignal): Promise<Written> {
  const here = fileURLToPath(import.meta.url);
  const extension = path.extname(here);
  const child = fork(path.join(path.dirname(here), `backup-child${extension}`), args, {
    // Source files need the loader that this process was started with.
    execArgv: extension === '.ts' ? process.execArgv : [],
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    signal,
  });
  return new Promise((resolve, reject) => {
    child.once('message', (told: Written | { error: string }) =>
      'error' in told ? reject(new Error(told.error)) : resolve(told),
    );
    child.on('error', reject);
    child.once('close', (status, killed) => reject(new Error(`its process ended with ${killed ?? status}`)));
  });
}

export class KeepingChores {
  readonly #directory: Directory;
  readonly #log: Log;
  readonly #closing = new AbortController();
  #backingUp = false;
  #retryAt = 0;

  constructor(directory: Directory, log: Log) {
    this.#directory = directory;
    this.#log = log;
  }

  async tend(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#orderRetention();
    const { install, settings, clock } = this.#directory;
    const { every_hours } = settings.install.backups;
    const now = clock.now();
    if (!every_hours || this.#backingUp || now < this.#retryAt) return;
    // A clock that was set back must not put backups off.
    if (Math.abs(now - Number(getState(install, LAST_BACKUP) ?? 0)) < every_hours * HOUR) return;
    this.#backingUp = true;
    try {
      await this.#backUp(now);
    } catch (error) {
      if (!this.#closing.signal.aborted) await this.#tellFailure(error);
    } finally {
      this.#backingUp = false;
    }
  }

  stop(): void {
    this.#closing.abort();
  }

  /** A first limit waits for the next night, which leaves time to notice a slip in the number. */
  #orderRetention(): void {
    const { install, settings, clock } = this.#directory;
    for (const { id, retention, timezone } of settings.clients.values()) {
      const key = `retained:${id}`;
      const night = Object.keys(retention).length ? localDate(clock.now() - NIGHT, timezone) : undefined;
      const last = getState(install, key);
      if (last === night) continue;
      try {
        const client = last && night ? this.#directory.client(id) : undefined;
        client?.commit(() => setTimer(client, 'retain', '', clock.now()));
      } catch (err) {
        this.#log.error({ err, client: id }, 'retention cannot run tonight');
      }
      setState(install, key, night);
    }
  }

  async #backUp(now: number): Promise<void> {
    const { home, install, settings } = this.#directory;
    const { backups, language } = settings.install;
    const folder = path.resolve(home, backups.folder.replace(/^~(?=$|[/\\])/, homedir));
    // Installs may share a folder, and each counts only its own.
    const prefix = `steward-${getState(install, 'id')?.slice(0, 6)}-`;
    const name = `${prefix}${new Date(now).toISOString().replace(/[-:]|\.\d+/g, '')}.tar.gz`;
    const file = path.join(folder, name);
    const written = await backUpApart([home, file, String(now), language], this.#closing.signal);
    this.#closing.signal.throwIfAborted();
    setState(install, LAST_BACKUP, String(now));
    this.#log[written.notes.length ? 'warn' : 'info']({ file, ...written }, 'backed up');
    // The damaged client is restored from an earlier one.
    if (written.incomplete) return;
    const earlier = listFolder(folder)
      .map((entry) => entry.name)
      .filter(
        (one) => one !== name && one.startsWith(prefix) && /^\d{8}T\d{6}Z\.tar\.gz$/.test(one.slice(prefix.length)),
      );
    for (const old of earlier.reverse().slice(backups.keep - 1)) await fs.promises.rm(path.join(folder, old));
  }

  async #tellFailure(error: unknown): Promise<void> {
    const { install, settings, clock } = this.#directory;
    this.#retryAt = clock.now() + RETRY_AFTER;
    this.#log.error({ err: error }, 'the scheduled backup failed');
    const { keepingWording } = await import('../base/wording/keeping.ts');
    const notice = keepingWording[settings.install.language].backupFailed(literal(messageOf(error)));
    install.commit(() => {
      if (!firstTimeIn(install, 'backup-failed', DAY)) return;
      for (const place of operatorPlaces(settings.install)) say(install, place, notice);
    });
  }
}
