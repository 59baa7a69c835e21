import assert from 'node:assert/strict';
import { test } from 'node:test';
import { backoffDelay, nextDelay } from '../../../src/core/util/backoff.ts';

const waits = (backoff) => [0, 1, 2, 3, 4].map((earlier) => backoffDelay(backoff, earlier));

test('waits grow by a factor or a step, up to the longest', () => {
  assert.deepEqual(waits({ first: 500 }), [500, 1000, 2000, 4000, 8000]);
  assert.deepEqual(waits({ first: 1, factor: 4, max: 100 }), [1, 4, 16, 64, 100]);
  assert.deepEqual(waits({ first: 50, step: 50, max: 220 }), [50, 100, 150, 200, 220]);
  assert.equal(backoffDelay({ first: 250, max: 30_000 }, 5000), 30_000);
});

test('the next wait follows from the last, even one that a server made longer', () => {
  const next = (last) => nextDelay({ first: 250, max: 5000 }, last);
  assert.deepEqual([undefined, 0, 250, 2000, 60_000].map(next), [250, 250, 500, 4000, 5000]);
});
