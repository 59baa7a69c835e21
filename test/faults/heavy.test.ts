import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

test('the worst inputs pass every parser within 256 MB and a minute of CPU', () => {
  // CPU time, unlike a timeout, means the same on a starved machine.
  const command = 'ulimit -t 60; exec "$0" --max-old-space-size=256 --import tsx test/faults/heavy.ts';
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command, process.execPath], { encoding: 'utf8' });
  assert.deepEqual([status, stdout.endsWith('done\n')], [0, true], `${stdout.slice(-200)}\n${stderr.slice(0, 1000)}`);
});
