import assert from 'node:assert/strict';
import { test } from 'node:test';
import { UserError } from '../../../src/core/util/errors.ts';
import { endFiring } from '../../../src/features/schedules/results.ts';
import { planner } from './planner.ts';

test('a registered source is chosen, described, checked, started and cleaned up', async (t) => {
  const { world, add, command, reaches } = await planner(t);
  const cleaned: string[] = [];
  let refusal = '';
  const sources: any[] = world.client().features.collect('scheduleSources');
  sources.push({
    kind: 'tide',
    withoutRun: true,
    fromInput: (_, { name }) => (name === 'tides' ? { kind: 'tide', port: 'Dover' } : undefined),
    check() {
      if (refusal) throw new UserError(refusal);
    },
    describe: (_, { port }) => [`The tide table of ${port}`],
    async start({ client }, { port }, firing) {
      return () => endFiring(client, firing.id, { kind: 'result', text: `High water at ${port}`, sources: [] });
    },
    cleanUp: (_, id) => cleaned.push(id),
  });
  const schedule = add({ name: 'tides', cron: '0 9 1 1 *' });
  assert.match((await command('schedules show tides')).text, /The tide table of Dover/);

  await command('schedules run tides');
  await world.sees('High water at Dover');

  refusal = 'The port is closed';
  assert.throws(() => add({ name: 'tides', cron: '0 9 1 1 *' }), /port is closed/);
  await command('schedules run tides');
  await reaches(schedule, 'delivered', 'failed');

  await command('schedules delete tides');
  assert.deepEqual(cleaned, [schedule.id]);
});
