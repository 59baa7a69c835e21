import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, LEAD, resultsIn, STAFF, textIn } from '../../support/world.ts';
import { MEMORY, reply } from '../memory/chat.ts';

async function recall(world, input, where = {}) {
  const { request } = await world.ask('look it up', { ...where, steps: [{ calls: [['recall', input]] }] });
  return resultsIn(request).at(-1).text;
}

test('messages and tool results are found, expanded and summarised', async (t) => {
  const world = await createWorld(t, { files: { 'clients/acme/workspace/a.txt': 'The ferry leaves at nine' } });
  world.slack.say(LEAD, ACME, '明天下午寄出发票给客户');
  await world.ask('read it', { steps: [{ calls: [['read_file', { path: 'a.txt' }]] }] });
  assert.match(await reply(world, '!recall 发票'), /\d{4}-\d\d-\d\d.*C0ACME.*明天下午寄出发票给客户/);
  const hit = await recall(world, { query: 'ferry' });
  assert.match(hit, /^<outside>[\s\S]*read_file.*leaves at nine/);
  const around = Number(/#(\d+)/.exec(hit)[1]);
  assert.match(await recall(world, { around }), /read it[\s\S]*ferry/);
  assert.doesNotMatch(await recall(world, { around }, { channel: GLOBEX }), /ferry/);
  assert.match(await recall(world, { query: '发票', summarise: true }), /No summary[\s\S]*寄出发票/);
  world.respondAside = { text: '{"summary":"Tomorrow (#1)"}' };
  assert.equal(await recall(world, { query: '发票', summarise: true }), 'Tomorrow (#1)');
  assert.match(await reply(world, '!recall "NEAR( * OR -'), /Nothing found/);
});

test('a new conversation brings the notes that fit, as the files are now', async (t) => {
  const archive = 'clients/acme/memory/archive/travel-2026-01.md';
  const world = await createWorld(t, { files: { [archive]: '- Lisbon hotel bookings go through Marta\n' } });
  assert.match(textIn((await world.ask('Who does the Lisbon hotel bookings?')).request), /through Marta/);
  assert.doesNotMatch(textIn((await world.ask('Write a haiku about rain')).request), /From memory/);
  const indexed = () =>
    world.client().db.$client.prepare("SELECT 1 FROM search_terms_data WHERE instr(block, CAST('arta' AS BLOB))").get();
  assert.ok(indexed());
  world.home.write(archive, '- Lisbon hotel bookings go through the agency\n');
  const { request } = await world.ask('Lisbon hotel bookings?');
  assert.match(textIn(request), /the agency/);
  assert.doesNotMatch(textIn(request), /Marta/);
  world.clock.advance(60_000);
  await until('the old words to leave the index', () => !indexed());
});

test("another client never learns the margin, nor a channel a DM's birthday", async (t) => {
  const world = await createWorld(t);
  const save = (text, channel) =>
    world.ask(`remember ${text}`, { channel, steps: [{ calls: [['remember', { text }]] }] });
  await save('our margin is 41%', ACME);
  await save('my birthday is 9 Brumaire', LEAD);
  assert.match(world.home.read(MEMORY), /41%/);
  assert.match(await recall(world, { query: 'birthday' }, { channel: LEAD }), /Brumaire/);
  for (const [channel, query, hidden] of [
    [GLOBEX, 'margin', /41%/],
    [ACME, 'birthday', /Brumaire/],
  ] as const) {
    await recall(world, { query }, { channel, user: channel === ACME ? LEAD : STAFF });
    assert.doesNotMatch(JSON.stringify(world.requests().at(-1)), hidden);
    assert.doesNotMatch(await reply(world, `!recall ${query}`, channel), hidden);
  }
});
