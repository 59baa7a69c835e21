import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matcher } from '../../../src/core/data/matcher.ts';

test('a name that comes with its id matches text that has only the name', () => {
  for (const typed of ['Alice (slack:U1)', 'Alice (telegram:7001) moved'])
    assert.ok(new Matcher(typed).matches('Alice moved to Leeds'), typed);
  assert.ok(!new Matcher('Alice (finance)').matches('Alice moved to Leeds'));
});
