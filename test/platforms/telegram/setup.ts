import { createLog } from '../../../src/core/util/log.ts';
import { createTelegramAdapter } from '../../../src/platforms/telegram/adapter.ts';
import { startTelegram } from '../../fakes/telegram.ts';
import { testClock } from '../../support/clock.ts';
import { until } from '../../support/wait.ts';

export const GROUP = -1001234;

/** The adapter between the fake and a host that keeps everything in memory. */
export async function setup(t, options = {}) {
  const telegram = await startTelegram();
  const [events, logs, channels] = [[], [], []];
  const state = new Map();
  const timers = new Set();
  const clock = testClock();
  const host: any = {
    accept: (event) => void (events.some(({ key }) => key === event.key) || events.push(event)),
    state,
    commands: () => [{ name: 'remember', description: 'Save a fact' }],
    language: () => 'en',
    clock: {
      now: clock.now,
      after(ms, action) {
        const cancel = clock.after(ms, () => timers.delete(cancel) && action());
        timers.add(cancel);
        return () => timers.delete(cancel) && cancel();
      },
    },
    log: createLog('debug', { write: (line) => logs.push(line) }),
  };
  const create = (more = {}) => {
    const channel = createTelegramAdapter(
      { token: telegram.token, apiRoot: telegram.apiRoot, ...options, ...more },
      host,
    );
    channels.push(channel);
    return channel;
  };
  t.after(async () => {
    for (const channel of channels) await channel.stop();
    await telegram.close();
  });
  /** Waits while time runs fast. */
  const soon = (what, probe) =>
    until(what, () => {
      clock.advance(50);
      return probe();
    });
  const received = (count) => until(`${count} events`, () => events.length >= count && events);
  return { telegram, channel: create(), create, host, events, logs, state, timers, clock, soon, received };
}
