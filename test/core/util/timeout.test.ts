import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { TimeoutError, waitAtMost, withTimeout } from '../../../src/core/util/timeout.ts';

function manualClock() {
  const timers = new Set<() => void>();
  const after = (_ms, action) => {
    timers.add(action);
    return () => timers.delete(action);
  };
  const ring = () => {
    for (const action of [...timers]) action();
  };
  return { now: () => 0, after, timers, ring };
}
const never = () => new Promise(() => {});

test('work that ignores its signal still ends on time', async () => {
  const clock = manualClock();
  const signals = [];
  const late = withTimeout(clock, 1000, (signal) => {
    signals.push(signal);
    return never();
  });
  const waited = waitAtMost(clock, 1000, never());
  clock.ring();
  await assert.rejects(late, TimeoutError);
  assert.equal(await waited, undefined);
  assert.ok(signals[0].aborted);
});

test('a stop gives its own reason, and work never starts after one', async () => {
  const [clock, stop] = [manualClock(), new AbortController()];
  const running = withTimeout(clock, 1000, never, undefined, stop.signal);
  stop.abort(new Error('closing'));
  await assert.rejects(running, /closing/);
  await assert.rejects(
    withTimeout(clock, 1000, () => assert.fail('started'), stop.signal),
    /closing/,
  );
});

test('finished work leaves no timer and no listener', async () => {
  const [clock, { signal }] = [manualClock(), new AbortController()];
  assert.equal(await withTimeout(clock, 1000, async () => 7, signal), 7);
  assert.deepEqual([clock.timers.size, getEventListeners(signal, 'abort').length], [0, 0]);
});
