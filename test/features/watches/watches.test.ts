import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answerRequest } from '../../../src/cli/owner.ts';
import { HOUR } from '../../../src/core/util/clock.ts';
import { firingsOf, openFirings } from '../../../src/features/schedules/firings.ts';
import { allSchedules } from '../../../src/features/schedules/schedules.ts';
import { diffFeed } from '../../../src/features/watches/feed.ts';
import { diffPage } from '../../../src/features/watches/page.ts';
import { listen } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, STAFF, textIn } from '../../support/world.ts';

async function setUp(t, wish = {}, allowed = true) {
  let served = { body: '', type: 'text/html', status: 200 };
  const site = await listen((_, response) =>
    response.writeHead(served.status, { 'content-type': served.type }).end(served.body),
  );
  t.after(site.close);
  const world = await createWorld(t, {
    settings: { web: { allow_private: allowed ? [`127.0.0.1:${site.port}`] : [] } },
  });
  const input = { name: 'News', prompt: 'Say what is new.', every_minutes: 60, watch_url: site.url, ...wish };
  world.script({ calls: [['create_schedule', input]] }, { text: 'Made.' });
  world.slack.mention(STAFF, ACME, 'watch it');
  world.slack.press(LEAD, await world.card('create_schedule'), 'Approve');
  await world.sees('Made.');
  const schedule = () => allSchedules(world.client())[0];
  const firings = () => firingsOf(world.client(), schedule().id, 100);
  /** Serves `body` for one firing. `heard` is what the model was given, if it was called. */
  async function look(body, { type = 'text/html', status = 200, verb = 'run' } = {}) {
    served = { body, type, status };
    const [calls, earlier] = [world.requests().length, firings().length];
    if (verb === 'wait') world.clock.advance(HOUR);
    else await answerRequest(world.bot.owner, 'schedules', { client: 'acme', args: `${verb} News` });
    await until('the look', () => firings().length > earlier && !openFirings(world.client(), schedule().id).length);
    assert.ok(firings().every(({ cursor }) => cursor === null));
    const { state, detail } = firings()[0];
    return { state, detail, heard: world.requests().length > calls ? textIn(world.requests().at(-1)) : undefined };
  }
  return { world, look, schedule };
}

const QUIET = { state: 'silent', detail: null, heard: undefined };
const page = (price, token = 'a', tag = 'b') =>
  `<html><script>t="${token}"</script><body class="${token}"><input type=hidden value=${token}><p hidden>${token}</p>
   <h1>Plans</h1><p>Pro costs\n<${tag}>${price}</${tag}> <a href="/buy?csrf=${token}">Buy</a><footer>${token}</footer>`;
const rss = (...ids) =>
  `<rss version="2.0"><channel><title>T</title>${ids.map((id) => `<item><guid>${id}</guid><title>Post ${id}</title><link>/p/${id}</link></item>`).join('')}</channel></rss>`;

test('a page calls the model only when its words change, and again if that run failed', async (t) => {
  const { world, look, schedule } = await setUp(t);
  assert.match((await look(page('$10'), { verb: 'dry-run' })).heard, /now says.*Pro costs \$10/);
  assert.equal(schedule().cursor, null);
  assert.deepEqual(await look(page('$10')), QUIET);
  assert.deepEqual(await look(page('$10', 'other', 'em')), QUIET);
  assert.match((await look('', { status: 503 })).detail, /503/);
  await world.sees('503');
  world.script({ status: 400 });
  assert.equal((await look(page('$12'))).state, 'failed');
  await look(page('$12'), { verb: 'dry-run' });
  world.script({ text: 'Pro went up.' });
  const { heard } = await look(page('$12'), { verb: 'wait' });
  assert.match(heard, /<outside>.*Plans\\n- Pro costs \$10 Buy\\n\+ Pro costs \$12 Buy \(http/);
  await world.sees('Pro went up.');
  assert.deepEqual(await look(page('$12', 'third')), QUIET);
});

test('a feed gives its new entries, in its declared encoding, and outlasts a maintenance page', async (t) => {
  const { look } = await setUp(t);
  assert.deepEqual(await look(rss('a', 'b')), QUIET);
  assert.deepEqual(await look(rss('b')), QUIET);
  assert.match((await look('<html><p>Back soon')).detail, /gave a feed before/);
  const [head, tail] = `<?xml version="1.0" encoding="Big5"?>${rss('c', 'a', 'b')}`.split('Post c');
  const big5 = Buffer.concat([Buffer.from(head), Buffer.from('a4a4a4e5', 'hex'), Buffer.from(tail)]);
  const { heard } = await look(big5, { type: 'text/xml; charset=utf-8' });
  assert.match(heard, /中文\\nhttp:\S+\/p\/c/);
  assert.doesNotMatch(heard, /Post [ab]/);
  const atom = `<!-- <x> --><feed xmlns="http://www.w3.org/2005/Atom"><title>T</title><entry><id>c</id><title>Edited</title></entry>
    <entry><id>d</id><title>Atom</title><summary type="html">&lt;p>Fish &amp;amp; chips</summary></entry></feed>`;
  assert.match((await look(atom)).heard, /feed: 1\..*Atom\\nFish & chips/);
  const json = {
    version: 'https://jsonfeed.org/version/1.1',
    title: 'T',
    items: [{ id: 'd' }, { id: 5, content_text: '新品' }],
  };
  assert.match((await look(JSON.stringify(json))).heard, /feed: 1\..*新品/);
});

test('a change is drafted once, though its draft still waits', async (t) => {
  const { look } = await setUp(t, { draft: true });
  await look(rss());
  assert.equal((await look(rss('a'))).state, 'drafted');
  assert.deepEqual(await look(rss('a')), QUIET);
});

test('a private address that is not listed fails the firing', async (t) => {
  const { look } = await setUp(t, {}, false);
  assert.match((await look(page('$10'))).detail, /private or local/);
});

test('cursors stay bounded, and what is far down or over a run’s share is still reported', () => {
  const url = 'https://example.com/';
  const long = (change) => {
    const lines = Array.from({ length: 30_000 }, (_, at) =>
      at === change ? 'changed' : `line ${at} of the long page`,
    );
    return { text: lines.join('\n'), url, isHtml: false };
  };
  const { cursor } = diffPage(long(-1), undefined, 'en');
  assert.ok(JSON.stringify(cursor).length < 450_000);
  assert.match(diffPage(long(15_000), cursor, 'en').news, /line 14999.*\+ changed/s);
  assert.match(diffPage(long(29_999), cursor, 'en').news, /changed$/);

  const feed = { text: rss(...Array.from({ length: 60 }, (_, at) => `n${at}`)), url };
  const first = diffFeed(feed, { kind: 'feed', seen: Array.from({ length: 10_000 }, (_, at) => `${at}`) }, 'en');
  assert.equal(first.cursor.seen.length, 10_000);
  const second = diffFeed(feed, first.cursor, 'en');
  assert.deepEqual(
    [first, second].map(({ news }) => news.match(/Post/g).length),
    [50, 10],
  );
  assert.equal(diffFeed(feed, second.cursor, 'en').news, undefined);
});
