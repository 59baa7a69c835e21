// Two narrow views of the ClientRegistry. Only routing and wiring hold the registry itself.

import type { Environment } from '../config/environment.ts';
import type { ClientSettings, Settings, SettingsProblem } from '../config/settings.ts';
import type { SqliteStore } from '../store/database.ts';
import type { DueList } from '../store/due-list.ts';
import type { GuardedClock } from '../store/guarded-clock.ts';
import type { Address } from '../util/ids.ts';
import type { Client, Library } from './client.ts';
import type { Placement } from './placement.ts';
import type { Readers } from './readers.ts';

/** What belongs to the whole install. It cannot open a client's database. */
export interface App {
  readonly home: string;
  readonly env: Environment;
  readonly clock: GuardedClock;
  /** steward.db. */
  readonly install: SqliteStore;
  /** The settings in force, given who reads each channel. */
  readonly settings: Settings;
  /** The shared skill library. */
  readonly library: Library;
  readonly placement: Placement;
  readonly features: Client['features'];
  /** Mistakes in the configuration files. A file that has one stays at its last good version. */
  readonly source: { problems(): SettingsProblem[] };
  /** Call it after this process has edited a configuration file. */
  reload(): void;
  /** The clients that this person may talk about in a DM. */
  clientsOf(person: Address): ClientSettings[];
  /** The token that identifies the client in buttons and webhook addresses. */
  tokenOf(id: string): string;
}

/** For work that spans clients, such as a backup or the dashboard. */
export interface AdminApp extends App {
  /** Undefined also for a client whose data is on another shard. */
  client(id: string | undefined): Client | undefined;
  /** Also returns a client on another shard, as a handle that has its settings and none of its data. */
  clientOrRemote(id: string | undefined): Client | undefined;
  clientOfChannel(channel: Address): Client | undefined;
  clientOfToken(token: string): Client | undefined;
  /** Who reads each channel. */
  readonly readers: Readers;
  /** When each client next has work. 0 means now. */
  readonly due: Pick<DueList, 'entries'>;
  /** Wakes the worker for this client, as each commit does. */
  onCommit(id: string): void;
  /** The client's original id, which a rename does not change. */
  stableIdOf(id: string): string;
  /** Moves a folder into `clients/`, and resumes the work in its database. */
  attachClient(id: string, folder: string): void;
  /** Moves the client's folder to `folder`. Nothing that its unfinished work writes afterwards is kept. */
  detachClient(id: string, folder: string): void;
  /** Runs `replace` while the client's database is closed, and then resumes the work in the new one. */
  replaceDatabase<T>(id: string, replace: () => T): T;
  /** Closes the client's database until it is next used. */
  release(id: string): void;
  /** Any one client, for work that belongs to none but needs a meter, such as rewriting a shipped skill. */
  anyClient(): Client | undefined;
}
