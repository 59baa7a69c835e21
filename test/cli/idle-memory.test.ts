import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { test } from 'node:test';
import { releaseMemoryWhenIdle } from '../../src/cli/idle-memory.ts';
import { createLog } from '../../src/core/util/log.ts';

test('an idle process gives back the heap that a burst of work grew', async (t) => {
  const lines = new EventEmitter();
  const log = createLog('debug', { write: (line) => void lines.emit('line', JSON.parse(line)) });
  const alive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(alive));
  Array.from({ length: 200_000 }, (_, n) => ({ text: `message ${n}` }));
  t.after(releaseMemoryWhenIdle(log, 200));
  const [{ msg, from, to }] = await once(lines, 'line');
  assert.equal(msg, 'shrank the idle heap');
  assert.ok(to < from, `${from} -> ${to}`);
});
