// Repairs stored times after the system clock goes back. They would lie too far ahead, and their work would not be due.

import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { gt } from 'drizzle-orm';
import type { Client } from '../clients/client.ts';
import type { ClientRegistry } from '../clients/registry.ts';
import { faultMessages } from '../messages/faults.ts';
import { runs } from '../store/client-schema.ts';
import { outbox, timers } from '../store/common-schema.ts';
import type { Store } from '../store/database.ts';
import { unlessDamaged } from '../store/faults.ts';
import { type ClockRollback, DISTRUST_FOR } from '../store/guarded-clock.ts';
import { moveRestoreBack } from '../store/restored.ts';
import { firstTime, moveStateBack } from '../store/state.ts';
import { parseTimerKey, setTimer } from '../store/timers.ts';
import { DAY, localTime } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import type { Job } from './job.ts';
import { notifyOperators } from './notify-operators.ts';

/** Each wait keeps its remaining length. An expiry is brought forward only if the clock is known to have been ahead. */
function repairStore(store: Store, { from, undoes }: ClockRollback, expiryMs: number, jobs: Job[]): void {
  const { db } = store;
  const now = store.clock.now();
  for (const timer of db.select().from(timers).where(gt(timers.at, now)).all()) {
    const { kind, subject } = parseTimerKey(timer);
    if (kind === 'approval' || kind === 'proposal') {
      if (undoes) setTimer(store, kind, subject, Math.min(timer.at, now + expiryMs));
    } else if (!jobs.some((job) => job.kind === kind && job.fixedTime))
      setTimer(store, kind, subject, Math.max(now, timer.at - (from - now)));
  }
  db.update(outbox).set({ dueAt: now }).where(gt(outbox.dueAt, now)).run();
  moveStateBack(store, 'resting:%', from - now);
  // The rest are points in time, which move only when the later clock is known to have been wrong.
  if (!undoes) return;
  moveStateBack(store, 'damaged-at:%', from - now);
  db.update(outbox).set({ sendingSince: undoes.from }).where(gt(outbox.sendingSince, now)).run();
  db.update(outbox).set({ changedAt: now }).where(gt(outbox.changedAt, now)).run();
  moveRestoreBack(store);
}

function repairClient(client: Client, rollback: ClockRollback): void {
  const now = client.clock.now();
  repairStore(client, rollback, client.settings.approvals.expire_days * DAY, client.features.collect('jobs'));
  client.db.update(runs).set({ retryAt: now }).where(gt(runs.retryAt, now)).run();
  client.features.emit('clockWentBack', client, rollback);
}

/** Returns a task to run every few seconds. */
export function clockWatch(registry: ClientRegistry, log: Log, stopSignal: AbortSignal) {
  const { clock, install } = registry;
  let repairing = false;
  let toldOf: number | undefined;

  async function repair(rollback: ClockRollback): Promise<void> {
    log.warn({ from: new Date(rollback.from) }, 'the clock went back, so waiting work is given new times');
    install.commit(() => {
      repairStore(install, rollback, 0, registry.features.collect('jobs'));
      registry.features.emit('clockWentBackForInstall', install, rollback);
    });
    for (const id of registry.settings.clients.keys()) {
      const client = registry.client(id);
      if (!client || !fs.existsSync(path.join(client.folder, 'client.db'))) continue;
      unlessDamaged(() => [client.commit(() => repairClient(client, rollback))]);
      await setImmediate();
      if (stopSignal.aborted) return;
    }
    clock.markRepaired(rollback);
  }

  return async (): Promise<void> => {
    if (repairing || stopSignal.aborted || registry.faults.get(install.id)) return;
    clock.save();
    const jump = clock.suspiciousJump();
    if (jump && jump.to !== toldOf) {
      const [days, reading] = [Math.floor((jump.to - jump.from) / DAY), localTime(jump.to, 'UTC')];
      log.warn({ days }, 'the clock leapt forward, so nothing expires for now');
      const text = faultMessages[registry.settings.install.language].clockLeapt(days, reading, DISTRUST_FOR / DAY);
      install.commit(() => firstTime(install, `clock-leap:${jump.to}`) && notifyOperators(registry, text));
      toldOf = jump.to;
    }
    const rollback = clock.setback;
    if (!rollback) return;
    if (rollback.from <= clock.now()) return clock.markRepaired(rollback);
    repairing = true;
    await repair(rollback).finally(() => {
      repairing = false;
    });
  };
}
