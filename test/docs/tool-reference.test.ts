import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { toolReference } from '../../scripts/tool-reference.ts';
import { plainToolbox } from '../support/features.ts';
import { createWorld } from '../support/world.ts';

test('docs/tools.md is what `npm run docs:tools` writes', () => {
  assert.equal(fs.readFileSync('docs/tools.md', 'utf8'), toolReference());
});

test('with every direct tool, the bundled skills and an example client, the first request is under 16,000 bytes', async (t) => {
  const world = await createWorld(t, { start: false });
  fs.cpSync('skills', world.home.path('skills'), { recursive: true });
  const filter = (file) => !file.endsWith('.yaml');
  fs.cpSync('clients/acmecorp', world.home.path('clients/acme'), { recursive: true, filter });
  await world.start();
  const { request } = await world.ask('hello');
  const direct = plainToolbox().builtIn.filter(({ deferred }) => !deferred);
  assert.equal(request.tools.length, direct.length);
  const bytes = Buffer.byteLength(JSON.stringify(request));
  assert.ok(bytes < 16_000, `${bytes} bytes`);
});
