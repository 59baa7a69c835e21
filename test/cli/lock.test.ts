import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { tryLock } from '../../src/core/store/lock.ts';
import { scratch } from '../support/scratch.ts';

test('a home has one owner until it lets go', () => {
  const { dir } = scratch();
  const lock = tryLock(dir);
  assert.equal(tryLock(dir), undefined);
  lock.release();
  tryLock(dir).release();
});

test('the lock outlives garbage collection, and dies with its process', async (t) => {
  const { dir } = scratch();
  const script = `import('./src/core/store/lock.ts').then(({ tryLock }) => {
    tryLock(process.argv[1]);
    setTimeout(() => { gc(); setTimeout(() => console.log('held')); });
    process.stdin.resume();
  })`;
  const owner = spawn(process.execPath, ['--import', 'tsx', '--expose-gc', '-e', script, dir]);
  t.after(() => owner.kill('SIGKILL'));
  await once(owner.stdout, 'data');
  assert.equal(tryLock(dir), undefined);
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  tryLock(dir).release();
});

test('a lock file that cannot be used is named', () => {
  assert.throws(() => tryLock(scratch({ 'steward.lock/inside': '' }).dir), /Cannot lock .*steward\.lock/);
});
