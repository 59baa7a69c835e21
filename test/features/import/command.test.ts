import assert from 'node:assert/strict';
import { test } from 'node:test';
import { steward } from '../../support/cli.ts';
import { peerHome } from './rig.ts';

test('steward import works with and without a running bot, and names what is wrong', async (t) => {
  const { env, run, start } = await steward(t, { 'clients/acme/client.yaml': 'channels: [telegram:-100123]\n' });
  const source = peerHome(t, 'hermes');
  Object.assign(env, { HERMES_HOME: source.dir, STEWARD_EMBEDDINGS: 'off' });
  const command = (...args) => run(['import', ...args, '--client', 'acme']);

  const dry = await command('hermes', '--dry-run');
  assert.match(dry.stdout, /^Dry run for acme.*private to terminal:local.*Left out:.*cron Stretch: telegram:7001/s);
  const wrong = await command('slack', source.dir);
  assert.deepEqual([wrong.status, wrong.stdout], [1, '']);
  assert.match(wrong.stderr, /is not a Slack export/);

  await start();
  const real = await command('hermes');
  assert.equal(real.status, 0, real.stderr);
  assert.equal(real.stdout.replace(/.*/, ''), dry.stdout.replace(/.*/, ''));
  assert.doesNotMatch(real.stdout + real.stderr, /-secret/);
  const recalled = await run(['recall', '--client', 'acme', '--json'], 'lighthouse\ninvoices\nsalary\n');
  const hits = recalled.stdout.trim().split('\n');
  assert.deepEqual(
    hits.map((line) => JSON.parse(line)[0]?.text),
    ['The lighthouse launch moves to March.', 'Invoices go out on the 3rd.', undefined],
  );
  const resumed = await run(['schedules', 'resume', 'Monday', 'brief', '--client', 'acme']);
  assert.match(resumed.stdout, /Monday brief.*09:00/);
});
