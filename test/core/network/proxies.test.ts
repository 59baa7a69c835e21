import assert from 'node:assert/strict';
import net from 'node:net';
import { test } from 'node:test';
import { setUpNetwork } from '../../../src/cli/network.ts';
import { nodeFindings } from '../../../src/cli/network-checks.ts';
import { readEnvironment } from '../../../src/core/config/environment.ts';
import { bypasses } from '../../../src/core/network/no-proxy.ts';
import { proxyFor, proxyVariables, setProxies } from '../../../src/core/network/proxies.ts';
import { CONNECT_TIMEOUT, openTunnel } from '../../../src/core/network/tunnel.ts';
import { proxyErrorIn } from '../../../src/core/util/errors.ts';
import { redact } from '../../../src/core/util/secrets.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { listen, unusedPort } from '../../support/http.ts';
import { scratch } from '../../support/scratch.ts';
import { certificate, secureSite, trustCertificate, useProxy } from './support.ts';

const failureOf = (url) => fetch(url).then(assert.fail, (error) => proxyErrorIn(error)?.message);

test('each scheme takes its own variable, then ALL_PROXY, then the other, and loopback goes direct', (t) => {
  t.after(() => setProxies({}));
  const chosen = (variables, urls = ['https://site.test', 'http://site.test']) => {
    setProxies(variables);
    return urls.map((url) => proxyFor(url)?.url.host);
  };
  assert.deepEqual(chosen({ NO_PROXY: 'x', HTTPS_PROXY: ' ' }), [undefined, undefined]);
  assert.deepEqual(chosen({ HTTPS_PROXY: 'a:1', http_proxy: 'http://b:2/', ALL_PROXY: 'c:3' }), ['a:1', 'b:2']);
  assert.deepEqual(chosen({ https_proxy: 'a:1', all_proxy: 'SOCKS5://c' }), ['a:1', 'c:1080']);
  assert.deepEqual(chosen({ HTTPS_PROXY: 'a:1' }), ['a:1', 'a:1']);
  const local = ['http://localhost:11434', 'http://127.0.0.9', 'https://[::1]'];
  assert.deepEqual(chosen({ HTTP_PROXY: 'a:1' }, local), [undefined, undefined, undefined]);
  assert.deepEqual(chosen({ HTTP_PROXY: 'a:1', no_proxy: 'localhost' }, local), [undefined, 'a:1', 'a:1']);

  const home = scratch({ '.env': 'https_proxy=saved:1\nNO_PROXY=other.test\n' });
  assert.deepEqual(chosen(readEnvironment(home.dir, {})), ['saved:1', 'saved:1']);
  assert.deepEqual(chosen(readEnvironment(home.dir, { HTTPS_PROXY: 'own:1' })), ['own:1', 'own:1']);
});

test('NO_PROXY takes domains, ports, addresses and ranges', () => {
  const list = 'a.test, .B.test;*.c.test d.test:8443，10.0.0.0/8,::1,[fd00::2]:80,fd01::/16,1.1/99,10.0.0.0/99,0.1';
  const covered = (hosts) => hosts.split(' ').filter((host) => bypasses(list, new URL(`http://${host}`)));
  const listed = 'a.test x.a.test a.test. b.test x.c.test d.test:8443 10.2.3.4 [::1]:9 [fd00::2] [fd01::5]';
  assert.deepEqual(covered(listed), listed.split(' '));
  assert.deepEqual(covered('xa.test a.test.other d.test 192.168.0.1 [fd00::2]:81 [fd02::1]'), []);
  assert.ok(bypasses('x,*', new URL('https://site.test')));
});

test('fetch goes through an HTTP, HTTPS or SOCKS proxy with its login, and the proxy resolves the name', async (t) => {
  trustCertificate(t);
  const secure = await secureSite(t);
  const plain = await listen((request, response) => response.end(`plain ${request.headers['proxy-authorization']}`));
  t.after(plain.close);
  const routes = { 'site.test:443': secure.port, 'site.test:80': plain.port };
  const login = 'me:p@ss#w/rd:密';
  const escaped = `me:${encodeURIComponent('p@ss#w/rd:密')}`;
  for (const start of [login, `http://${escaped}`, `https://${login}`, `socks5://${escaped}`, `socks5h://${login}`]) {
    const proxy = await startProxy(t, routes, { login, certificate: start.startsWith('https') && certificate });
    useProxy(t, { ALL_PROXY: `${start}@${proxy.host}` });
    assert.equal(await (await fetch('https://site.test')).text(), 'secure', start);
    assert.equal(await (await fetch('http://site.test')).text(), 'plain undefined');
    assert.equal((await fetch(plain.url)).status, 200);
    assert.deepEqual(proxy.asked, ['site.test:443', 'site.test:80']);
  }
  assert.equal(redact('it was p@ss#w/rd:密'), 'it was [redacted]');
});

test('a dead, refusing or unusable proxy is named without its password, and nothing goes direct', async (t) => {
  let hits = 0;
  const site = await listen((_, response) => response.end(String(++hits)));
  t.after(site.close);
  const proxy = await startProxy(t, {}, { login: 'me:right' });
  const dead = `127.0.0.1:${await unusedPort()}`;
  const through = (value, url = site.url) => {
    useProxy(t, { HTTPS_PROXY: value, NO_PROXY: 'nothing.invalid' });
    return failureOf(url);
  };
  for (const scheme of ['http', 'socks5h']) {
    const named = `the proxy ${scheme}://${proxy.host}`;
    assert.equal(
      await through(`${scheme}://me:pw@${dead}`),
      `the proxy ${scheme}://${dead} does not answer: ECONNREFUSED`,
    );
    assert.equal(await through(`${scheme}://me:pw@${proxy.host}`), `${named} needs a valid user name and password`);
    assert.match(
      await through(`${scheme}://me:right@${proxy.host}`),
      /did not make the connection: .*(403|not allowed)/,
    );
  }
  proxy.acceptsAll = true;
  assert.match(
    await through(`me:right@${proxy.host}`, `https://127.0.0.1:${site.port}`),
    /the proxy .*TLS, ECONNRESET/,
  );
  for (const value of [`socks4://me:pw@${proxy.host}`, `${proxy.url}/proxy.pac`, 'http://', 'me:pw@127.0.0.1:port']) {
    assert.match(await through(value), /^HTTPS_PROXY is not a usable proxy address\. Write http/, value);
  }
  assert.equal(hits, 0);
});

test('a proxy that stays silent is given up', async (t) => {
  const silent = await listen(() => {});
  t.after(silent.close);
  t.mock.timers.enable({ apis: ['setTimeout'] });
  silent.server.on('connect', (_, socket) => {
    t.mock.timers.tick(CONNECT_TIMEOUT);
    socket.destroy();
  });
  const proxy = { variable: 'HTTPS_PROXY', url: new URL(silent.url) };
  await assert.rejects(openTunnel(proxy, { host: 'site.test', port: 443 }), /the proxy .* timed out/);
});

test("a program gets the settings in both cases, and its own take the place of the bot's", (t) => {
  assert.deepEqual(proxyVariables(), {});
  useProxy(t, { ALL_PROXY: 'socks5://me:a@b@proxy.test', NO_PROXY: 'x.test' });
  const url = 'socks5h://me:a%40b@proxy.test:1080';
  const rest = { http_proxy: url, HTTP_PROXY: url, no_proxy: 'x.test', NO_PROXY: 'x.test' };
  assert.deepEqual(proxyVariables(), { ...rest, https_proxy: url, HTTPS_PROXY: url });
  assert.deepEqual(proxyVariables({ HTTPS_PROXY: 'own.test:1' }), rest);
});

test('an address gets two seconds to connect, also in a home whose .env is broken', async (t) => {
  t.after(() => setProxies({}));
  await setUpNetwork(scratch({ '.env': 'no variable here\n' }).dir);
  assert.equal(net.getDefaultAutoSelectFamilyAttemptTimeout(), 2000);
});

test('doctor warns on the Node versions where SQLite can abort', () => {
  const warned = ['20.19.0', '22.21.0', '24.2.0', '24.18.1', '24.19.0', '24.21.3'].filter(
    (version) => nodeFindings('en', version).length,
  );
  assert.deepEqual(warned, ['24.19.0', '24.21.3']);
});
