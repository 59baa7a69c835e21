import assert from 'node:assert/strict';
import dns from 'node:dns/promises';
import fs from 'node:fs';
import { mock, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { browserNeeds } from '../../../src/features/browser/installed.ts';
import { browserTools } from '../../../src/features/browser/tools.ts';
import { testClock } from '../../support/clock.ts';
import { listen } from '../../support/http.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, STAFF } from '../../support/world.ts';

// Chromium resolves nothing itself, so with this no name is ever looked up, not even for its own requests.
mock.method(dns, 'lookup', async (host) => (host.endsWith('.test') ? [{ address: '127.0.0.1', family: 4 }] : []));

const skip = !process.env.CI && browserNeeds({ settings: { browser: {} } } as any);
const refOf = (text, name) => new RegExp(`"${name}".*?\\[ref=(\\w+)\\]`).exec(text)[1];
const submission = (text) => JSON.parse(/browser_submit with (.*)/.exec(text)[1]);

const FORM = `<title>Order</title><form method=post action=/order><input type=hidden name=token value=t>
  <input name=who aria-label=Who><input type=password name=pin aria-label=Pin>
  <select name=size aria-label=Size><option>Small<option>Large</select><button id=send>Send</button></form>
  <form action=/find><input name=q aria-label=Query></form>
  <button onclick="fetch('/like', {method: 'POST'})">Like</button>
  <button onclick="document.forms[1].requestSubmit()">Find</button>
  <a href=/other target=_blank>Other</a>`;

async function site(t, pages) {
  const hits = [];
  const server = await listen((request, response, body) => {
    if (request.url !== '/favicon.ico') hits.push(`${request.method} ${request.url} ${body}`.trim());
    const page = pages[request.url] ?? `<p>At ${request.url} with [${request.headers.cookie ?? ''}]`;
    if (typeof page === 'function') page(response);
    else response.writeHead(200, { 'content-type': 'text/html' }).end(page);
  });
  server.server.on('connection', () => hits.includes('connected') || hits.unshift('connected'));
  new WebSocketServer({ server: server.server }).on('connection', (socket) => socket.send('socket open'));
  t.after(server.close);
  return { ...server, hits, host: `127.0.0.1:${server.port}` };
}

function rig(t, host) {
  const [clock, home] = [testClock(), scratch()];
  const family = browserTools(clock);
  t.after(family.close);
  const settings = { browser: {}, web: { allow_private: [host] }, limits: { tool_result_chars: 30_000 } };
  const tool = (name) => family.tools.find((one) => one.name === `browser_${name}`);
  const contextOf = (audience = 'team', signal = new AbortController().signal): any => {
    const conversation = { id: audience, audience, clientFacing: audience === 'shared' };
    return { client: { id: 'acme', folder: home.dir, settings }, conversation, scope: conversation, signal };
  };
  const run = async (name, input, ...where) => (await tool(name).run(input, contextOf(...where))).text;
  return { clock, home, family, run, target: (input) => tool('submit').target(input, contextOf()) };
}

test('nothing that a page does reaches a private address, and nothing is sent without approval', {
  skip,
}, async (t) => {
  const inner = await site(t, {});
  const { url, host, hits } = await site(t, {
    '/form': FORM,
    '/away': (response) => response.writeHead(302, { location: inner.url }).end(),
    '/tls': (response) => response.writeHead(302, { location: `https://${inner.host}` }).end(),
    '/file': (response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('x'),
    '/hang': () => {},
    '/busy': `<img src=${inner.url}/i><img src=/away><iframe src=http://inner.test:${inner.port}></iframe><script>
      const say = (text) => document.body.append(text + '. ');
      say('rtc ' + typeof RTCPeerConnection);
      fetch('${inner.url}').catch(() => {});
      fetch('/query', {method: 'POST'});
      new WebSocket('ws://${inner.host}').onerror = () => say('socket refused');
      new WebSocket('ws://' + location.host).onmessage = ({data}) => say(data);</script>`,
  });
  const { run, target } = rig(t, host);
  await assert.rejects(run('open', { url: inner.url }), /private/);
  for (const other of ['file:///no-such-file', 'chrome://version'])
    await assert.rejects(run('open', { url: other }), /http/);
  await run('open', { url: `${url}/busy` });
  await until('both sockets', async () =>
    /(?=.*socket open)(?=.*socket refused).*rtc undefined/s.test(await run('read', {})),
  );
  assert.ok(hits.includes('POST /query'));
  assert.match(await run('open', { url: `${url}/away` }), /private/);
  await assert.rejects(run('open', { url: `${url}/tls` }), /private/);
  await assert.rejects(run('open', { url: `${url}/file` }), /download/);
  assert.deepEqual(inner.hits, []);

  const page = await run('open', { url: `${url}/form` });
  hits.length = 0;
  const sent = () => hits.filter((hit) => hit !== 'connected');
  const click = (name) => run('click', { ref: refOf(page, name) });
  const type = (name, text) => run('type', { ref: refOf(page, name), text });
  await type('Size', 'Large');
  await type('Pin', '4821');
  const order = submission(await click('Send'));
  assert.deepEqual([order.action, order.fields], [`${url}/order`, ['pin: (hidden)', 'size: Large']]);
  const digest = await target(order);
  await type('Pin', '9999');
  assert.notEqual(await target(order), digest);
  await assert.rejects(target({ ...order, fields: ['size: Small'] }), /what the page holds/);
  assert.match(await click('Find'), /blocked/);
  const like = submission(await click('Like'));
  assert.deepEqual(sent(), []);
  await run('submit', like);
  await type('Query', 'tea');
  await run('submit', submission(await target({ ref: refOf(page, 'Query') }).catch(({ message }) => message)));
  assert.deepEqual(sent(), ['POST /like', 'GET /find?q=tea']);

  await assert.rejects(run('click', { ref: 'e999' }), /no e999/);
  assert.match(await run('click', { ref: refOf(await run('open', { url: `${url}/form` }), 'Other') }), /At \/other/);
  const stop = new AbortController();
  const hung = run('open', { url: `${url}/hang` }, 'team', stop.signal);
  await until('the request', () => hits.includes('GET /hang'));
  stop.abort();
  await assert.rejects(hung, /stopped/);
});

test('an idle browser ends, and its cookies outlast it for its own audience alone', { skip }, async (t) => {
  const { url, host } = await site(t, {
    '/login': (response) => response.writeHead(200, { 'set-cookie': 'who=team; Max-Age=9999' }).end('in'),
  });
  const { run, clock, home } = rig(t, host);
  await run('open', { url: `${url}/login` });
  const running = () => fs.readdirSync(home.path('browser/team')).includes('SingletonLock');
  assert.ok(running());
  clock.advance(10 * MINUTE);
  await until('Chromium to end', () => !running());
  await assert.rejects(run('read', {}), /browser_open/);
  assert.match(await run('open', { url }, 'shared'), /with \[\]/);
  assert.match(await run('open', { url }), /with \[who=team\]/);
});

test('through the bot: the card shows the form, approval sends it once, and a screenshot is kept', {
  skip,
}, async (t) => {
  const { url, host, hits } = await site(t, { '/form': FORM });
  const world = await createWorld(t, { settings: { web: { allow_private: [host] } } });
  const use = (name, input) => ({ calls: [['use_tool', { name: `browser_${name}`, input }]] });
  const last = (body) => resultsIn(body).at(-1).text;
  world.script(
    use('open', { url: `${url}/form` }),
    (body) => use('type', { ref: refOf(last(body), 'Who'), text: '安娜' }),
    (body) => use('click', { ref: refOf(last(body), 'Send') }),
    (body) => use('submit', submission(last(body))),
    use('screenshot', { full_page: true }),
    use('open', { url: `${url}/unheard-of` }),
  );
  world.slack.mention(STAFF, ACME, `order at ${url}/form`);
  await until('the card', () => world.shown('who: 安娜')[0]);
  const orders = () => hits.filter((hit) => hit.startsWith('POST'));
  assert.deepEqual(orders(), []);
  world.clock.advance(11 * MINUTE);
  world.slack.press(LEAD, await world.card('who: 安娜'), 'Approve');
  await until('the next card', () => world.shown('unheard-of')[0]);
  assert.equal(orders().length, 1);
  assert.match(orders()[0], /^POST \/order token=t&who=.+&size=Small$/);
  const request = world.requests().at(-1);
  assert.ok(world.home.exists(`clients/acme/workspace/${/Saved as (\S+\.jpg)/.exec(last(request))[1]}`));
  assert.match(JSON.stringify(request.messages.at(-1)), /"type":"image"/);
  assert.ok(!hits.includes('GET /unheard-of'));
});

test("releasing a client closes its browser, and leaves another's", { skip }, async (t) => {
  const { url, host } = await site(t, {});
  const { home, family, run } = rig(t, host);
  await run('open', { url });
  const isOpen = () => fs.lstatSync(home.path('browser/team/SingletonLock'), { throwIfNoEntry: false });
  await family.releaseClient({ id: 'globex', folder: `${home.dir}-other` });
  assert.ok(isOpen());
  await family.releaseClient({ id: 'acme', folder: home.dir });
  assert.ok(!isOpen());
  await assert.rejects(run('screenshot', {}), /No page is open/);
});
