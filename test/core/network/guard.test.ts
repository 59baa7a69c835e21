// The address guard behind a proxy. Names go to an injected resolver, and the proxy leads only to this file's sites.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import tls from 'node:tls';
import { browserNeeds } from '../../../src/features/browser/installed.ts';
import { startProxy as startGuardProxy } from '../../../src/features/browser/proxy.ts';
import { browserTools } from '../../../src/features/browser/tools.ts';
import { guardedFetch } from '../../../src/features/web/guarded-fetch.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { testClock } from '../../support/clock.ts';
import { listen, unusedPort } from '../../support/http.ts';
import { scratch } from '../../support/scratch.ts';
import { certificate, EVERYTHING, secureSite, trustCertificate, useProxy } from './support.ts';

/** Stands for a public address: the guard allows it, and nothing listens there. */
const ALLOWED = '127.0.0.2';
const guardOf = (answers, listed = []): any => ({
  settings: { web: { allow_private: [`${ALLOWED}/32`, ...listed] } },
  resolver: async () => answers ?? Promise.reject(new Error('ENOTFOUND')),
});
const get = async (url, answers, listed = []) =>
  String((await guardedFetch(url, { ...guardOf(answers, listed), maxBytes: 1000 })).bytes);

async function rig(t, scheme = 'http') {
  trustCertificate(t);
  const secure = await secureSite(t, (request, response) =>
    request.url === '/away' ? response.writeHead(302, { location: plain.url }).end() : response.end('secure'),
  );
  const hits = [];
  const plain = await listen((request, response) => {
    hits.push(request.headers.host);
    response.end(`plain ${request.headers.host}`);
  });
  t.after(plain.close);
  // The proxy's own DNS leads inner.test to a private host.
  const proxy = await startProxy(t, {
    'site.test:443': secure.port,
    'inner.test:443': secure.port,
    'inner.test:80': plain.port,
    'inner.test:8080': plain.port,
  });
  proxy.allow(plain.url);
  useProxy(t, { HTTPS_PROXY: `${scheme}://${proxy.host}`, ...EVERYTHING });
  return { secure, plain: { ...plain, hits }, proxy };
}

for (const scheme of ['http', 'socks5']) {
  test(`behind a proxy (${scheme}), a site opens though DNS is absent, poisoned or gives fake addresses`, async (t) => {
    const { proxy } = await rig(t, scheme);
    for (const answers of [undefined, ['198.18.0.7', 'fc00::7'], ['0.0.0.0'], [ALLOWED, '2001::1']]) {
      for (const url of ['https://site.test', 'http://site.test']) assert.equal(await get(url, answers), 'secure');
    }
    assert.deepEqual([...new Set(proxy.asked)], ['site.test:443', `${ALLOWED}:80`]);
    proxy.acceptsAll = true;
    assert.equal(await get('http://site.test', [ALLOWED]), 'secure');
  });
}

test('behind a proxy, a private address is refused as written, as resolved and after a redirect', async (t) => {
  const { proxy, plain } = await rig(t);
  for (const url of [plain.url, 'https://127.0.0.1', 'https://localhost', 'https://a.localhost.', 'https://wiki']) {
    await assert.rejects(get(url, undefined), /private/, url);
  }
  await assert.rejects(get('https://inner.test', ['198.18.0.7', '127.0.0.1']), /private/);
  assert.deepEqual(proxy.asked, []);
  await assert.rejects(get('https://site.test/away', undefined), /private/);
  assert.deepEqual(plain.hits, []);
});

test('a name that only the proxy resolves to a private host gets no request there, unless it is listed', async (t) => {
  const { proxy, plain, secure } = await rig(t);
  for (const answers of [undefined, ['198.18.0.7'], [ALLOWED]]) {
    for (const url of ['https://inner.test', 'http://inner.test']) await assert.rejects(get(url, answers), /CERT/);
    await assert.rejects(get('http://inner.test:8080', answers), /only over https|HTTP 403/);
  }
  assert.deepEqual([plain.hits, secure.hits], [[], []]);

  proxy.routes[`${ALLOWED}:80`] = plain.port;
  assert.equal(await get('http://site.test', [ALLOWED]), 'plain site.test');
  assert.equal(await get('http://inner.test', undefined, ['inner.test']), 'plain inner.test');
});

test("the browser's tunnel carries TLS to an unchecked name, and nothing else", async (t) => {
  const { proxy, plain } = await rig(t);
  const guard = await startGuardProxy(guardOf(['198.18.0.7']));
  t.after(guard.close);
  const ask = (method, path) => http.request({ host: '127.0.0.1', port: guard.port, method, path, agent: false }).end();
  const tunnel = async (target) => (await once(ask('CONNECT', target), 'connect'))[1];
  const answerOn = async (socket) => {
    socket.write('GET / HTTP/1.1\r\nHost: site.test\r\nConnection: close\r\n\r\n');
    return (await socket.toArray()).join('');
  };
  const socket = await tunnel('site.test:443');
  assert.match(await answerOn(tls.connect({ socket, servername: 'site.test', ca: certificate.cert })), /secure/);
  assert.match(await answerOn(await tunnel('inner.test:80')), /403 Forbidden/);
  const [{ headers }] = await once(ask('GET', 'http://inner.test/page'), 'response');
  assert.equal(headers.location, 'https://inner.test/page');
  assert.deepEqual([proxy.asked, plain.hits], [['site.test:443'], []]);
});

const skip = !process.env.CI && browserNeeds({ settings: { browser: {} } } as any);

test('Chromium browses through the proxy, and a dead one is named', { skip }, async (t) => {
  const { proxy, plain, secure } = await rig(t);
  proxy.routes['site.test:80'] = plain.port;
  const family = browserTools(testClock());
  t.after(family.close);
  const settings = { browser: {}, web: { allow_private: ['site.test'] }, limits: { tool_result_chars: 30_000 } };
  const conversation = { id: 'team', audience: 'team' };
  const client = { id: 'acme', folder: scratch().dir, settings };
  const context: any = { client, conversation, scope: conversation, signal: new AbortController().signal };
  const open = (url) => family.tools.find(({ name }) => name === 'browser_open').run({ url }, context);
  assert.match((await open('http://site.test')).text, /plain site\.test/);
  await assert.rejects(open('http://inner.test'), /CERT/);
  assert.deepEqual([secure.hits, plain.hits.filter((host) => host !== 'site.test')], [[], []]);

  const dead = `http://127.0.0.1:${await unusedPort()}`;
  useProxy(t, { HTTPS_PROXY: dead });
  for (const read of [open('https://site.test'), get('https://site.test', undefined)].map((one) => one.catch(String))) {
    assert.match(String(await read), new RegExp(`the proxy ${dead} does not answer`));
  }
});
