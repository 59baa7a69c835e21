// Connects this process to its gateway or its workers. The code for that is loaded only if there are shards.
import fs from 'node:fs';
import path from 'node:path';
import { SHARD_FILE, SHARD_NAME, shardOfHome } from '../core/clients/placement.ts';
import type { Language } from '../core/messages/language.ts';
import { shardMessages } from '../core/messages/shards.ts';
import { UserError } from '../core/util/errors.ts';
import { listFolder, packageVersion, writeAtomically } from '../core/util/files.ts';
import type { Health } from '../core/util/health.ts';
import type { GatewaySide } from './gateway-side.ts';
import type { SideOptions } from './protocol.ts';
import type { WorkerSide } from './worker-side.ts';

/** Sets up an empty home as a worker. It gets its clients and skills from the gateway, not from the package. */
export function claimShard(home: string, shard: string, language: Language): void {
  const messages = shardMessages[language];
  const known = shardOfHome(home);
  if (!SHARD_NAME.test(shard)) throw new UserError(messages.badName);
  if (known === shard) return;
  if (known) throw new UserError(messages.otherShard(home, known));
  const used = ['steward.yaml', 'steward.db', 'SOUL.md', 'user.md'].some((name) =>
    fs.existsSync(path.join(home, name)),
  );
  if (used || ['clients', 'skills'].some((name) => listFolder(path.join(home, name)).length))
    throw new UserError(messages.homeInUse(home));
  for (const name of ['clients', 'skills']) fs.mkdirSync(path.join(home, name), { recursive: true, mode: 0o700 });
  writeAtomically(path.join(home, SHARD_FILE), `${shard}\n`);
}

export class Cluster {
  gateway: GatewaySide | undefined;
  worker: WorkerSide | undefined;
  #opening: Promise<void> | undefined;
  #closed = false;

  constructor(private readonly options: Omit<SideOptions, 'url' | 'cluster' | 'version'>) {
    const { placement, env, settings } = options.registry;
    if (placement.isWorker && !env.REDIS_URL) throw new UserError(shardMessages[settings.install.language].needsRedis);
  }

  get #wanted(): boolean {
    const { placement, settings } = this.options.registry;
    return (
      placement.isWorker || placement.inUse().length > 0 || [...settings.clients.values()].some(({ shard }) => shard)
    );
  }

  /** Call it every second. */
  async tick(): Promise<void> {
    const { env, placement } = this.options.registry;
    // A worker that gave up its last client may not have been told to delete its copy.
    if (!this.#opening && env.REDIS_URL && (this.#wanted || placement.hasUnsent))
      this.#opening = this.#open(env.REDIS_URL);
    await this.#opening;
    if (!this.#closed) (this.gateway ?? this.worker)?.tick();
  }

  health(): Record<string, Health> {
    const side = this.gateway ?? this.worker;
    if (side) return { shards: side.health() };
    return this.#wanted ? { shards: { ok: false, detail: 'A client names a shard, and shards need REDIS_URL.' } } : {};
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#opening;
    await (this.gateway ?? this.worker)?.close();
  }

  async #open(url: string): Promise<void> {
    const { env, placement } = this.options.registry;
    const options = { ...this.options, url, cluster: env.STEWARD_CLUSTER || 'steward', version: packageVersion() };
    if (placement.isWorker) this.worker = new (await import('./worker-side.ts')).WorkerSide(options);
    else this.gateway = new (await import('./gateway-side.ts')).GatewaySide(options);
  }
}
