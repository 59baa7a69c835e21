import assert from 'node:assert/strict';
import { test } from 'node:test';
import { recorded, surface } from './surface.ts';

const [now, before] = [surface(), recorded()];
const missingFrom = (lines, wanted) => wanted.filter((line) => !lines.includes(line));

test('nothing has left the public surface, or gained a required argument', () => {
  const gone = missingFrom(now, before);
  assert.ok(gone.length === 0, `People and scripts rely on these, so keep them working:\n${gone.join('\n')}`);
});

test('every addition to the public surface is recorded', () => {
  const added = missingFrom(before, now);
  assert.ok(added.length === 0, `If these are here to stay, run \`npm run record:surface\`:\n${added.join('\n')}`);
});
