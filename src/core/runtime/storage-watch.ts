// Tells the operators of a full disk or a damaged database, and lets work go on once there is room.

import { operatorPlaces } from '../clients/roles.ts';
import { faultMessages } from '../messages/faults.ts';
import { INSTALL, type Store, truncateWal } from '../store/database.ts';
import { hasRoom } from '../store/faults.ts';
import { recordDamage } from '../store/restored.ts';
import { firstTimeIn } from '../store/state.ts';
import { DAY, HOUR, timeLeft } from '../util/clock.ts';
import { newId, platformOf } from '../util/ids.ts';
import { notifyOperators } from './notify-operators.ts';
import type { Services } from './services.ts';

/** The write-ahead log can be several times the size of its database, so emptying it may free enough room. */
function shrinkLog(store: Store | undefined): void {
  try {
    if (store) truncateWal(store);
  } catch {
    // The next check tries again.
  }
}

/** Returns a task to run every few seconds. */
export function storageWatch({ registry, channels, log }: Pick<Services, 'registry' | 'channels' | 'log'>) {
  const { install, faults, clock } = registry;
  const messages = () => faultMessages[registry.settings.install.language];
  let warnedAt = Number.NEGATIVE_INFINITY;
  let owesAllClear = false;

  /** Sends directly, since the outbox cannot be written. */
  function warnOfFullDisk(): void {
    if (timeLeft(clock, warnedAt + HOUR, HOUR)) return;
    [warnedAt, owesAllClear] = [clock.now(), true];
    log.error('the disk is full, so work is on hold');
    for (const place of operatorPlaces(registry.settings.install)) {
      channels
        .get(platformOf(place.channel))
        ?.send(place, { text: messages().full }, newId())
        .catch((err: unknown) => log.warn({ err }, 'an operator was not told of the full disk'));
    }
  }

  return (): void => {
    const full = [...faults].filter(([, { kind }]) => kind === 'full');
    for (const [id, { folder }] of full) {
      if (!hasRoom(folder, () => shrinkLog(id === INSTALL ? install : registry.clientOrRemote(id)))) {
        warnOfFullDisk();
        return;
      }
      faults.delete(id);
      registry.onCommit(id);
    }
    if (owesAllClear) {
      notifyOperators(registry, messages().roomAgain);
      log.info('the disk has room again');
      [warnedAt, owesAllClear] = [Number.NEGATIVE_INFINITY, false];
    }
    for (const [id, fault] of faults) {
      if (fault.toldAt !== undefined && timeLeft(clock, fault.toldAt + DAY, DAY)) continue;
      if (registry.client(id)) {
        log.error({ client: id }, `a database is damaged; run: steward restore FILE --client ${id}`);
        recordDamage(install, id);
        install.commit(
          () => firstTimeIn(install, `damaged:${id}`, HOUR) && notifyOperators(registry, messages().damaged(id)),
        );
        fault.toldAt = clock.now();
      } else {
        if (registry.discardRemoteCache(id, fault.folder)) log.warn({ client: id }, 'a damaged stand-in was replaced');
        faults.delete(id);
      }
    }
  };
}
