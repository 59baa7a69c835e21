import assert from 'node:assert/strict';
import { test } from 'node:test';
import { unusedPort } from '../../support/http.ts';
import { createWorld } from '../../support/world.ts';

const globals = [Request, Response];
const LIMIT = 2 ** 21;

test("the server answers its own and the features' routes, within one body limit", async (t) => {
  const port = await unusedPort();
  await createWorld(t, { env: { STEWARD_PORT: String(port) } });
  const call = (path, method = 'GET', body = undefined) =>
    fetch(`http://127.0.0.1:${port}${path}`, { method, body, duplex: 'half', redirect: 'manual' });
  const chunked = (size) => new Blob([Buffer.alloc(size)]).stream();

  for (const [status, ...request] of [
    [200, '/metrics'],
    [200, '/metrics', 'HEAD'],
    [404, '/nothing'],
    [404, '/nothing', 'POST', Buffer.alloc(LIMIT)],
    [405, '/hooks/a/b'],
    [404, '/hooks/a/b', 'POST', Buffer.alloc(LIMIT)],
    [404, '/hooks/a/b', 'POST', chunked(LIMIT)],
    [413, '/hooks/a/b', 'POST', Buffer.alloc(4 * LIMIT)],
    [413, '/dashboard/enter', 'POST', chunked(4 * LIMIT)],
    [303, '/dashboard'],
    [401, '/dashboard/'],
    [401, '/dashboard/nothing'],
    [405, '/dashboard/', 'PUT'],
  ]) {
    const response = await call(...request);
    await response.arrayBuffer();
    const answer = [response.status, response.headers.get('cache-control')];
    assert.deepEqual(answer, [status, 'no-store'], request.slice(0, 2).join(' '));
  }
  const health = await call('/healthz');
  assert.equal(health.headers.get('content-type'), 'application/json');
  assert.equal((await health.json()).storage.ok, true);
  const icon = await call('/dashboard/icon.svg');
  assert.equal(icon.headers.get('cache-control'), 'max-age=604800');
  assert.equal(icon.headers.get('x-content-type-options'), 'nosniff');
  assert.deepEqual([Request, Response], globals);
});
