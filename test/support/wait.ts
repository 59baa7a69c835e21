import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

const DEFAULT_SECONDS = Number(process.env.TEST_WAIT_SECONDS ?? 240);

/** Resolves with the probe's first truthy value. The deadline only ends a test that has already failed. */
export async function until(what, probe, seconds = DEFAULT_SECONDS) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(5)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`waited ${seconds} s for ${what}`);
}
