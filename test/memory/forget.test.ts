import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, SHARED, STAFF, textIn } from '../support/world.ts';
import { command, filesWith, MEMORY, reply } from './chat.ts';

async function forget(world, words) {
  const card = await command(world, `!forget ${words}`);
  world.slack.press(STAFF, card, 'Erase');
  await until('the erasure', () => card.text.includes('Erased'));
  await world.settle();
}

test('nothing erased is left in any file or request, and what is beside it stays', async (t) => {
  const files = {
    [MEMORY]:
      '## Project Zanzibar\n- Due in May\n- Contacts\n  - Zanzibar desk\n  - Oslo desk\n<!-- ask about zanzibar -->\n',
    'clients/acme/memory/archive/zanzibar-2026-01.md':
      '- Budget is fixed\n- Zanzibar hotel bookings go through Marta\n',
  };
  const world = await createWorld(t, { files });
  const found = { summary: 'They spoke of an island job', state: 'The island job is open' };
  world.respondAside = { text: JSON.stringify(found) };
  const { thread } = await world.ask(
    'Who does the Zanzibar hotel bookings? We need to know before the end of the week',
    {
      steps: [
        {
          calls: [
            ['remember', { text: 'Zanzibar is confidential' }],
            ['recall', { query: 'zanzibar' }],
          ],
        },
      ],
    },
  );
  world.clock.advance(3_600_000);
  await until('the review', () => filesWith(world, 'island job', 'clients/acme/memory').length);
  const other = await world.ask('hello', { channel: LEAD });
  assert.match(JSON.stringify(other.request), /island job/);
  await reply(world, '!recall zanzibar');

  const card = await command(world, '!forget zanzibar');
  assert.match(card.text, /Zanzibar is confidential/);
  world.slack.press(STAFF, card, 'Cancel');
  await until('the card to close', () => !card.buttons?.length);
  assert.match(world.home.read(MEMORY), /confidential/);

  await forget(world, '`zanzibar`');
  assert.deepEqual([...filesWith(world, 'zanzib'), ...filesWith(world, 'island job')], []);
  assert.doesNotMatch(world.log, /zanzibar/i);
  assert.equal(world.home.read(MEMORY), '## [erased]\n- Due in May\n- Contacts\n  - Oslo desk\n');
  assert.match(await reply(world, '!recall budget'), /Budget is fixed/);
  await reply(world, '!memory undo');
  for (const where of [{ thread }, { channel: LEAD }]) {
    const { request } = await world.ask('go on', where);
    assert.doesNotMatch(JSON.stringify(request), /zanzibar|island job/i);
    assert.equal(textIn(request).split('<note>').length, textIn(request).split('</note>').length);
  }
});

test('it finds what only a transcript, a frozen prompt or a stale index holds', async (t) => {
  const world = await createWorld(t, { acme: { keep_history: false }, files: { [MEMORY]: '- Quokka deal\n' } });
  const { ts } = world.slack.say(LEAD, ACME, '家庭住址是梧桐路八号');
  assert.match(textIn((await world.ask('see above', { thread: ts })).request), /梧桐路/);
  await reply(world, '!recall quokka');
  await forget(world, '梧桐路');
  assert.doesNotMatch(textIn((await world.ask('again', { thread: ts })).request), /梧桐路/);
  world.home.write(MEMORY, '');
  await forget(world, 'quokka');
  assert.deepEqual([...filesWith(world, '梧桐'), ...filesWith(world, 'quokka')], []);
});

test('it neither shows nor erases what the person cannot change from there', async (t) => {
  const world = await createWorld(t);
  await reply(world, '!remember Kumquat for the team');
  await reply(world, '!remember Kumquat for all', SHARED);
  await reply(world, '!remember Kumquat at Globex', GLOBEX);
  await reply(world, '!remember Kumquat in private', GUEST);
  assert.match(await reply(world, '!forget kumquat for', SHARED, GUEST), /Nothing that you can erase/);
  world.slack.say(STAFF, SHARED, '!forget kumquat');
  const card = await world.card('Kumquat for all', 'Erase');
  assert.equal((await world.sees('in your DM with me')).ephemeralFor, STAFF);
  assert.equal(card.channel, 'D0STAFF');
  assert.doesNotMatch(card.text, /the team|Globex|private/);
  world.slack.press(STAFF, card, 'Erase');
  await world.sees('Erased 1 memory entry');
  assert.equal(filesWith(world, 'kumquat').filter((name) => name.endsWith('.md')).length, 3);
});
