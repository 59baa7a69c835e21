// Without steward.db the bot knows no pauses, spending or placements, so it does not start. It still tells the operators.
import fs from 'node:fs';
import path from 'node:path';
import { systemClock } from '../base/clock.ts';
import { UserError } from '../base/errors.ts';
import { newId, platformOf } from '../base/ids.ts';
import type { Log } from '../base/log.ts';
import { faultWording } from '../base/wording/faults.ts';
import type { ChannelHost } from '../channels/channel.ts';
import type { Environment } from '../clients/environment.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { lostMark } from '../store/created-mark.ts';
import { platformChannels } from './platforms.ts';
import { inspectSettings } from './settings.ts';

/** Returns the error to exit with. A supervisor restarts the bot again and again, so the mark records the notice. */
export async function reportLostInstall(home: string, env: Environment, log: Log): Promise<UserError> {
  const { install } = inspectSettings(home).settings;
  const text = faultWording[install.language].installDamaged;
  const mark = lostMark(path.join(home, 'steward.db'));
  if (fs.statSync(mark).size > 0) return new UserError(text);
  const sendOnly: ChannelHost = {
    accept() {
      throw new Error('Nothing can be stored');
    },
    state: { get: () => undefined, set() {} },
    known: () => ({ channels: [], people: [] }),
    activeThreads: () => [],
    busy: () => false,
    commands: () => [],
    language: () => install.language,
    clock: systemClock,
    log,
  };
  const channels = await platformChannels(env, () => sendOnly);
  for (const place of operatorPlaces(install)) {
    const channel = channels.find(({ platform }) => platform === platformOf(place.channel));
    try {
      if (await channel?.send(place, { text }, newId())) fs.writeFileSync(mark, 'The operators were told.\n');
    } catch (err) {
      log.warn({ err }, 'an operator was not told that steward.db is damaged');
    }
  }
  await Promise.all(channels.map((channel) => channel.stop()));
  return new UserError(text);
}
