// Tells the operators once when Redis has been full or gone for a while, and once when it works again.
// Delivery does not go through the queue, so the notices arrive.

import { faultMessages } from '../messages/faults.ts';
import { getState, setState } from '../store/state.ts';
import { SECOND } from '../util/clock.ts';
import { escapeMarkdown } from '../util/text.ts';
import { notifyOperators } from './notify-operators.ts';
import type { Services } from './services.ts';

/** Longer than a restart of Redis. */
const DOWN_FOR = 30 * SECOND;
/** A Redis that is still full looks healthy until the next job is added. */
const BACK_FOR = 6 * SECOND;
const TOLD = 'queue-down';

/** Returns a task to run every few seconds. */
export function queueWatch({ registry, queue }: Pick<Services, 'registry' | 'queue'>) {
  const { install, clock } = registry;
  let seen = { ok: true, since: clock.now() };
  let toldDown = getState(install, TOLD) !== undefined;
  return (): void => {
    const { ok, detail = '' } = queue.health();
    if (ok !== seen.ok) seen = { ok, since: clock.now() };
    if (ok !== toldDown || Math.abs(clock.now() - seen.since) < (ok ? BACK_FOR : DOWN_FOR)) return;
    const messages = faultMessages[registry.settings.install.language];
    install.commit(() => {
      setState(install, TOLD, ok ? undefined : 'told');
      notifyOperators(registry, ok ? messages.queueBack : messages.queueDown(escapeMarkdown(detail)));
    });
    toldDown = !ok;
  };
}
