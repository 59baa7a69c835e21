import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { toolReference } from '../../scripts/tool-reference.ts';

test('docs/tools.md is what `npm run docs:tools` writes', () => {
  assert.equal(fs.readFileSync('docs/tools.md', 'utf8'), toolReference());
});
