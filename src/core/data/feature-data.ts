// Every feature says what happens to the data that it stores, so that erasure cannot miss one.
import type Sqlite from 'better-sqlite3';
import type { AdminApp } from '../clients/app.ts';
import type { Client } from '../clients/client.ts';
import type { Conversation } from '../store/conversations.ts';
import type { Store } from '../store/database.ts';
import type { Address } from '../util/ids.ts';
import type { ForgetPart } from './forget.ts';
import type { RetainPart } from './retain.ts';

export interface FeatureData {
  /** Loads its part in `/forget`. */
  forget: (() => Promise<ForgetPart>) | 'none';
  /** Its part in the nightly retention job. */
  retain: RetainPart | 'none';
  /** The client's folder and database are always deleted, so this is only for what the feature keeps elsewhere. */
  eraseClient: EraseClientPart | 'none';
  /** Completes writes that a crash interrupted, before `/forget` or retention looks at the client's files. */
  settle?(client: Client): Promise<void>;
  /** Updates steward.db, inside a transaction. Columns named `client` are updated without it. */
  renameClient?(install: Store, rename: { from: string; to: string }): void;
  /** When the work in one of the feature's conversations was due. After a restore, earlier work may be a repeat. */
  dueAt?(store: Store, conversation: Conversation): number | undefined;
}

export interface ErasedClient {
  id: string;
  name: string;
  channels: Address[];
}

/** The steps of `steward client erase`, in the order in which they run. */
export interface EraseClientPart {
  /**
   * Erases what another service holds, and returns a sentence for each thing that remains. Throwing calls the erasure
   * off. `client` is undefined if its settings cannot be read.
   */
  external?(app: AdminApp, client: Client | undefined, force: boolean): Promise<string[]>;
  /** The conversations in which the feature has work running. That work is then stopped. */
  busy?(client: Client): string[];
  /** Runs just before the client's folder is removed. */
  beforeRemoval?(app: AdminApp, id: string): void;
  /**
   * Runs inside a transaction on steward.db, on each shard's, and on each copy from before a migration, whose tables may
   * be older. Afterwards the core deletes every row whose `client` column has the id.
   */
  installRows?(sqlite: Sqlite.Database, client: ErasedClient): void;
}

/** One part of every feature that has it, in the order of the features. */
export const dataParts = <Name extends keyof FeatureData>(
  features: { all: readonly { data: FeatureData | 'none' }[] },
  name: Name,
) =>
  features.all.flatMap(({ data }) => {
    const part = data === 'none' ? undefined : data[name];
    return part && part !== 'none' ? [part as Exclude<FeatureData[Name], 'none' | undefined>] : [];
  });
