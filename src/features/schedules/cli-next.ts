import { type Invocation, print } from '../../core/cli/command.ts';
import { systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { parseMoment } from '../../core/util/zoned-time.ts';
import { checkZone, nextFirings } from './timing.ts';

const MOST = 10_000;

export async function run({ operands, flags }: Invocation): Promise<undefined> {
  const zone = checkZone(flags.timezone ?? 'UTC');
  const count = Number(flags.count ?? 3);
  if (!Number.isInteger(count) || count < 1 || count > MOST)
    throw new UserError(`--count is "${flags.count}". Give a whole number from 1 to ${MOST}.`);
  const from = flags.from ? parseMoment(flags.from, zone) : systemClock.now();
  for (const at of nextFirings({ cron: operands.join(' ') }, zone, from, count)) print(new Date(at).toISOString());
}
