// Each of the other clients and programs, behind a proxy that leads only to the fakes.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { builtInPlatforms } from '../../../src/app.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { providerMessages } from '../../../src/core/messages/providers.ts';
import { download } from '../../../src/core/search/embedding/download.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { findProgram } from '../../../src/core/util/find-program.ts';
import { GitHub } from '../../../src/features/github/api.ts';
import { httpTransport } from '../../../src/features/mcp/http.ts';
import { logIn } from '../../../src/features/mcp/login.ts';
import { mcpMessages } from '../../../src/features/mcp/messages.ts';
import { resolveServer } from '../../../src/features/mcp/server.ts';
import { ProgramTransport } from '../../../src/features/mcp/stdio.ts';
import { explainError } from '../../../src/features/memory-providers/provider.ts';
import { connectSdk } from '../../../src/features/memory-providers/sdks.ts';
import { hubMessages } from '../../../src/features/skills/hub/messages.ts';
import { withFetchedSource } from '../../../src/features/skills/hub/offers.ts';
import { parseSource } from '../../../src/features/skills/hub/source.ts';
import { withCause } from '../../../src/models/failures.ts';
import { connect } from '../../../src/models/openai/client.ts';
import { startMcp } from '../../fakes/mcp-http.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { listen, replyJson, unusedPort } from '../../support/http.ts';
import { mediaBench } from '../../support/media.ts';
import { scratch } from '../../support/scratch.ts';
import { EVERYTHING, useProxy } from './support.ts';

const { signal } = new AbortController();

function clientWith(settings, variables = {}): any {
  const home = scratch({
    'steward.yaml': JSON.stringify({ shared_variables: Object.keys(variables) }),
    'clients/acme/client.yaml': JSON.stringify(settings),
  });
  const { clients } = new SettingsSource(home.dir, { platforms: builtInPlatforms, toolNames: [] }).reload();
  const folder = home.path('clients/acme');
  return { id: 'acme', folder, clock: systemClock, settings: clients.get('acme'), variable: (name) => variables[name] };
}

const memory = (kind) => async (url) => {
  const provider = connectSdk(clientWith({}, { KEY: 'k' }), kind, { url, key_variable: 'KEY' } as any, signal);
  await provider.then((one) => one.check()).catch((error) => assert.fail(explainError(error, providerMessages.en)));
};

const CLIENTS = {
  'an OpenAI-compatible model': (url) =>
    connect({ url })
      .then((client) => client.chat.completions.create({ model: 'any', messages: [] }))
      .catch((error) => assert.fail(withCause(error))),
  GitHub(url) {
    const client = clientWith({ github: { repositories: ['bot/web'] } }, { GITHUB_TOKEN: 't', GITHUB_API_URL: url });
    return new GitHub(client).get('/user', z.unknown());
  },
  'a media provider': (url) =>
    mediaBench({ media: { speech: { url, model: 'voice', usd: 0 } } }).call('speak', { text: 'Hello' }),
  "the embedding model's download": (HF_ENDPOINT) =>
    download(
      { name: 'some/model', folder: scratch().path('model'), downloadable: true },
      { env: { HF_ENDPOINT }, clock: systemClock, signal, report() {} },
    ),
  "a skill's archive": (url) =>
    withFetchedSource(parseSource(`${url}/a.zip`, '', hubMessages.en), hubMessages.en, () => {}),
  'an MCP login': (url) =>
    logIn(resolveServer(clientWith({ mcp: { notes: { url } } }), 'notes'), {
      messages: mcpMessages.en,
      clock: systemClock,
    } as any),
  Mem0: memory('mem0'),
  Honcho: memory('honcho'),
  Letta: memory('letta'),
};

/** Their SDKs drop the cause of a failed `fetch`. */
const HIDE_THE_CAUSE = ['Mem0', 'Honcho'];

for (const [name, ask] of Object.entries(CLIENTS)) {
  test(`${name} connects only through the proxy, and fails when that is dead`, async (t) => {
    let [direct, proxied] = [0, 0];
    const wall = await listen((_, response) => replyJson(response, 401, { count: ++direct }));
    const service = await listen((_, response) => replyJson(response, 401, { count: ++proxied }));
    t.after(() => Promise.all([wall.close(), service.close()]));
    const proxy = await startProxy(t, { [`127.0.0.1:${wall.port}`]: service.port });
    useProxy(t, { HTTPS_PROXY: proxy.url, ...EVERYTHING });
    await assert.rejects(ask(wall.url));
    assert.ok(proxied > 0);

    const dead = `http://127.0.0.1:${await unusedPort()}`;
    useProxy(t, { HTTPS_PROXY: dead, ...EVERYTHING });
    await assert.rejects(ask(wall.url), HIDE_THE_CAUSE.includes(name) ? /fetch failed/ : RegExp(`the proxy ${dead}`));
    assert.equal(direct, 0);
  });
}

test("an MCP server's OAuth login and its requests go through the proxy", async (t) => {
  const [remote, proxy] = [await startMcp(t), await startProxy(t)];
  proxy.allow(remote.url);
  useProxy(t, { HTTPS_PROXY: proxy.url, ...EVERYTHING });
  const context = (address) => {
    proxy.allow(new URL(address).searchParams.get('redirect_uri'));
    return fetch(address);
  };
  const owner = clientWith({ mcp: { notes: { url: remote.url } } });
  await logIn(resolveServer(owner, 'notes'), {
    messages: mcpMessages.en,
    clock: systemClock,
    show: (address) => setImmediate(() => context(address).catch(() => {})),
    tell: assert.fail,
    pasted: (async function* () {})(),
  });
  for (const request of [/GET \/\.well-known/, /POST \/register/, /POST \/token/]) assert.match(proxy.sent, request);

  const loggedIn = resolveServer(owner, 'notes');
  const client = new Client({ name: 'test', version: '1' });
  t.after(() => client.close());
  await client.connect(httpTransport(loggedIn, loggedIn.transport as any));
  await client.callTool({ name: 'whoami' });
  assert.deepEqual(remote.calls, ['whoami']);
  assert.match(proxy.sent, /"tools\/call"/);
});

test("a client's own stdio MCP server is given the proxy variables, without the login", async (t) => {
  useProxy(t, { HTTPS_PROXY: 'agency:hunter22@proxy.test:3128' });
  const args = ['-e', 'console.log(JSON.stringify({ jsonrpc: "2.0", method: "env", params: process.env }))'];
  const { transport: program } = resolveServer(
    clientWith({ mcp: { own: { command: process.execPath, args } } }),
    'own',
  );
  const transport = new ProgramTransport(program as any, systemClock);
  const said = new Promise<any>((resolve) => (transport.onmessage = resolve));
  await transport.start();
  const { https_proxy, HTTP_PROXY, NO_PROXY, NODE_USE_ENV_PROXY } = (await said).params;
  assert.deepEqual(
    [https_proxy, HTTP_PROXY, NODE_USE_ENV_PROXY],
    ['http://proxy.test:3128', 'http://proxy.test:3128', '1'],
  );
  assert.match(NO_PROXY, /^localhost,127\.0\.0\.1/);
  await transport.close();
});

test('git asks the proxy, with its login', async (t) => {
  const proxy = await startProxy(t, {}, { login: 'me:p@ssword' });
  const host = `127.0.0.1:${await unusedPort()}`;
  for (const scheme of ['http', 'socks5']) {
    useProxy(t, { ALL_PROXY: `${scheme}://me:p@ssword@${proxy.host}`, ...EVERYTHING });
    const source = parseSource(`https://${host}/skills.git`, '', hubMessages.en);
    await assert.rejects(
      withFetchedSource(source, hubMessages.en, () => {}),
      /CONNECT|SOCKS|proxy/,
    );
  }
  assert.deepEqual(proxy.asked, [host, host]);
});

const skip = !process.env.CI && !findProgram('yt-dlp');

test('yt-dlp reads captions through the proxy, with Node as its JavaScript runtime', { skip }, async (t) => {
  const verbose = scratch();
  // The sandbox keeps no log, so this wrapper fails unless yt-dlp says that it found Node.
  const found = `grep -q 'JS runtimes: .*node-${process.versions.node}' log`;
  const script = `#!/bin/sh\n(exec '${findProgram('yt-dlp')}' --verbose "$@" 2>log) && ${found}\n`;
  fs.writeFileSync(verbose.path('yt-dlp'), script, { mode: 0o755 });
  const { PATH } = process.env;
  process.env.PATH = `${verbose.dir}:${PATH}`;
  t.after(() => Object.assign(process.env, { PATH }));
  const site = await listen((request, response) => {
    response.writeHead(200, { 'content-type': 'text/html' });
    if (request.url.endsWith('.vtt')) response.end('WEBVTT\n\n00:01.000 --> 00:02.000\nGood morning\n');
    else response.end('<html><video src="/video.mp4"><track kind="subtitles" srclang="en" src="/en.vtt"></video>');
  });
  t.after(site.close);
  const host = `127.0.0.1:${await unusedPort()}`;
  const proxy = await startProxy(t, { [host]: site.port });
  useProxy(t, { ALL_PROXY: `socks5://${proxy.host}`, ...EVERYTHING });
  const { call } = mediaBench({ site: { urlOf: (id) => `http://${host}/${id}`, extractors: 'generic,html5' } });
  assert.match((await call('youtube_transcript', { url: 'abcdefghijk' })).text, /Good morning/);
});
