// steward.db holds pauses, spending and placements, so the bot does not start without it. This tells the operators.
import fs from 'node:fs';
import path from 'node:path';
import type { Invocation } from '../core/cli/command.ts';
import { inspectSettings } from '../core/cli/settings.ts';
import { operatorPlaces } from '../core/clients/roles.ts';
import type { Environment } from '../core/config/environment.ts';
import { faultMessages } from '../core/messages/faults.ts';
import { lostMark } from '../core/store/created-mark.ts';
import { systemClock } from '../core/util/clock.ts';
import { UserError } from '../core/util/errors.ts';
import { newId, platformOf } from '../core/util/ids.ts';
import type { Log } from '../core/util/log.ts';
import { platformAdapters, sendOnlyHost } from './platforms.ts';

/** Returns the error to exit with. A marker file stops the notice from being repeated at every restart. */
export async function reportLostInstall(invocation: Invocation, env: Environment, log: Log): Promise<UserError> {
  const { install } = inspectSettings(invocation).settings;
  const text = faultMessages[install.language].installDamaged;
  const mark = lostMark(path.join(invocation.home, 'steward.db'));
  if (fs.statSync(mark).size > 0) return new UserError(text);
  const adapters = await platformAdapters(invocation, env, () => sendOnlyHost(install.language, systemClock, log));
  for (const place of operatorPlaces(install)) {
    const adapter = adapters.find(({ platform }) => platform === platformOf(place.channel));
    try {
      if (await adapter?.send(place, { text }, newId())) fs.writeFileSync(mark, 'The operators were told.\n');
    } catch (err) {
      log.warn({ err }, 'an operator was not told that steward.db is damaged');
    }
  }
  await Promise.all(adapters.map((adapter) => adapter.stop()));
  return new UserError(text);
}
