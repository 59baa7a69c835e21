// The bot and the CLI behind a proxy that leads only to the fakes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { systemClock } from '../../../src/core/util/clock.ts';
import { SlackApi } from '../../../src/platforms/slack/api.ts';
import { TelegramApi } from '../../../src/platforms/telegram/api.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { BOT } from '../../fakes/slack.ts';
import { steward } from '../../support/cli.ts';
import { listen, replyJson, unusedPort } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, STAFF, TG, textIn } from '../../support/world.ts';
import { certificate, EVERYTHING, secureSite, useProxy } from './support.ts';

test("the home's .env sends Slack, Telegram, the model, search, pages and traces through the proxy", async (t) => {
  const proxy = await startProxy(t, {}, { login: 'me:proxy-password' });
  const service = await listen((_, response) => replyJson(response, 200, { results: [] }));
  t.after(service.close);
  const page = await secureSite(t);
  const world = await createWorld(t, {
    start: false,
    settings: { web: { searxng_url: service.url, allow_private: ['site.test'] } },
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: service.url,
      OTEL_BSP_SCHEDULE_DELAY: '50',
      NODE_EXTRA_CA_CERTS: certificate.file,
    },
    files: {
      '.env': `https_proxy=me:proxy-password@${proxy.host}\nNO_PROXY=nothing.invalid\n`,
      'clients/acme/workspace/report.txt': 'the report',
    },
  });
  const { slack, telegram, model } = world;
  proxy.allow(slack.apiUrl, telegram.apiRoot, model.url, service.url);
  proxy.routes['site.test:443'] = page.port;
  await world.spawn();

  const sendFile = ['send_file', { path: 'report.txt' }];
  const reads = [
    ['web_search', { query: 'tea' }],
    ['fetch_url', { url: 'https://site.test/menu' }],
  ];
  world.script({ calls: [...reads, sendFile] }, { text: 'Done in Slack.' });
  const files = [slack.file('a.txt', 'words from Slack')];
  slack.write({ user: STAFF, channel: ACME, text: `<@${BOT}> https://site.test/menu`, subtype: 'file_share', files });
  await world.sees('Done in Slack.');
  assert.match(textIn(world.requests().at(-1)), /words from Slack/);
  assert.deepEqual(page.hits, ['site.test/menu']);
  slack.command(STAFF, ACME, '/steward', 'help');

  world.script({ calls: [sendFile] }, { text: 'Done in Telegram.' });
  const document = telegram.file('words from Telegram', { file_name: 'b.txt' });
  telegram.dm(TG.member, undefined, { document, caption: 'look' });
  await world.sees('Done in Telegram.');
  assert.match(textIn(world.requests().at(-1)), /words from Telegram/);

  const requests = `/api/chat.postMessage /link /files-pri/ /upload/ /respond/ /getUpdates /file/bot /sendDocument
    /v1/messages /search?q=tea /v1/traces`;
  for (const path of requests.split(/\s+/)) await until(`${path} at the proxy`, () => proxy.sent.includes(path));
  await until('the upload to Telegram', () => telegram.messages.some(({ file }) => file));
  assert.match(world.log, /Connecting through a proxy/);
  assert.doesNotMatch(world.log, /proxy-password/);
});

test('a send through a dead or refusing proxy counts as not sent, and names the proxy', async (t) => {
  const target = `http://127.0.0.1:${await unusedPort()}`;
  for (const proxy of [`http://127.0.0.1:${await unusedPort()}`, (await startProxy(t)).url]) {
    useProxy(t, { HTTP_PROXY: proxy, ...EVERYTHING });
    const notSent = { failure: 'later', message: new RegExp(`could not be reached \\(the proxy ${proxy} d`) };
    const slack = new SlackApi({ botToken: 'xoxb-1', apiUrl: `${target}/api/` }, systemClock);
    await assert.rejects(
      slack.call((client) => client.chat.postMessage({ channel: 'C1', text: 'Hi' })),
      notSent,
    );
    const telegram = new TelegramApi({ token: '1:a', apiRoot: target }, systemClock);
    await assert.rejects(telegram.call('sendMessage', { chat_id: 1, text: 'Hi' }), notSent);
  }
});

test("Slack's socket comes back after a SOCKS proxy does", async (t) => {
  const proxy = await startProxy(t);
  useProxy(t, { HTTP_PROXY: `socks5://${proxy.host}`, ...EVERYTHING });
  const world = await createWorld(t, { start: false });
  proxy.allow(world.slack.apiUrl, world.telegram.apiRoot, world.model.url);
  await world.start();
  const { routes } = proxy;
  proxy.routes = {};
  proxy.dropTunnels();
  const advancing = (check) => () => {
    world.clock.advance(250);
    return check();
  };
  await until(
    'the warning',
    advancing(() => /the proxy socks5h:.*Could not connect to Slack/.test(world.log)),
  );
  proxy.routes = routes;
  await until(
    'a new socket',
    advancing(() => world.slack.sockets.size > 0),
  );
  await world.ask('Still there?');
  await world.stop();
});

test('doctor names the proxy and says whether it answers, and start refuses an unusable one', async (t) => {
  const cli = await steward(t);
  const proxy = await startProxy(t, {}, { login: 'me:right-password' });
  proxy.allow(cli.model.url);
  const doctor = async (value) => {
    cli.home.write('.env', `HTTPS_PROXY=${value}\nNO_PROXY=nothing.invalid\n`);
    const { stdout, stderr } = await cli.run(['doctor']);
    assert.doesNotMatch(stdout + stderr, /-password/);
    return stdout;
  };
  const working = await doctor(`me:right-password@${proxy.host}`);
  assert.ok(
    working.includes(`✓ Proxy: ${proxy.url}, from HTTPS_PROXY, connects to ${new URL(cli.model.url).host}`),
    working,
  );
  assert.match(working, /! Proxy: NO_PROXY does not list this machine/);
  assert.match(proxy.sent, /\/v1\/m/);
  const refused = await doctor(`me:wrong-password@${proxy.host}`);
  assert.ok(refused.includes(`✗ Proxy: the proxy ${proxy.url} needs a valid user name and password`), refused);

  cli.home.write('.env', `ALL_PROXY=socks4://${proxy.host}\n`);
  const { status, stderr } = await cli.run(['start']);
  assert.equal(status, 1);
  assert.match(stderr, /ALL_PROXY is not a usable proxy address/);
});

test('a start on a Node version where SQLite can abort logs a warning', async (t) => {
  const { node } = process.versions;
  const pretend = (value) => Object.defineProperty(process.versions, 'node', { value });
  t.after(() => pretend(node));
  pretend('24.20.0');
  const world = await createWorld(t);
  assert.match(world.log, /Switch to Node 22.*can crash when it was compiled on Node 24\.20\.0/);
});
