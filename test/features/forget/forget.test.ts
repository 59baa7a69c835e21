import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { gate } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, OPERATOR, SHARED, STAFF, textIn } from '../../support/world.ts';
import { command, filesWith, MEMORY, reply } from '../memory/chat.ts';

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

test('a model call that holds the words is broken off, and other calls go on', async (t) => {
  const world = await createWorld(t, { files: { [MEMORY]: '- Quillon is the vault word\n' } });
  const held = gate();
  const late = (answer) => () => held.passed.then(() => answer);
  const ask = async (channel, text, answer) => {
    const before = world.requests().length;
    world.script(late(answer));
    world.slack.mention(STAFF, channel, text);
    await until('the call', () => world.requests().length > before);
  };
  await ask(ACME, 'keep Quillon in mind', { text: 'Noted', calls: [['remember', { text: 'It is Quillon' }]] });
  await ask(ACME, 'what day is it?', { text: 'Stale: Quillon' });
  await ask(GLOBEX, 'Quillon is ours too', { text: 'Undisturbed' });
  world.script({ text: 'Asked afresh' });
  await forget(world, 'quillon');
  held.open();
  await Promise.all([world.sees('Asked afresh'), world.sees('Undisturbed')]);
  await world.settle();
  assert.equal(world.requests().length, 4);
  assert.match(textIn(world.requests()[3]), /what day is it/);
  assert.deepEqual([...world.shown('Noted'), ...world.shown('Stale')], []);
  assert.deepEqual(filesWith(world, 'quillon', 'clients/acme'), []);
});

test('the answer to an erased message goes with it, and so does an unanswered message', async (t) => {
  const world = await createWorld(t);
  const { thread } = await world.ask('Where is the office?', { steps: [] });
  world.script(
    { calls: [['write_file', { path: 'a.md', content: 'x' }]], text: 'A costly habit' },
    { text: 'Poor man' },
  );
  world.slack.mention(STAFF, ACME, 'Between us\nOtto gambles', thread);
  await world.sees('Poor man');
  await world.ask('And the car park?', { thread });
  await reply(world, '!pause', ACME, OPERATOR);
  world.slack.mention(STAFF, ACME, 'Otto gambles daily');
  await world.sees('I have kept this');
  await forget(world, 'otto gambles');
  await reply(world, '!resume', ACME, OPERATOR);
  for (const gone of ['gambles', 'Between us', 'costly habit', 'Poor man'])
    assert.deepEqual(filesWith(world, gone), [], gone);
  const { request } = await world.ask('go on', { thread });
  assert.match(textIn(request), /office.*answer-1.*car park.*answer-2/);
  assert.equal(world.requests().length, 5);
});

test('the card says which files go and which stay, as far as its reader may see', async (t) => {
  const version = '20260101T000000000Z.md';
  const skill = (name) => `---\nname: ${name}\ndescription: Use for tides.\n---\nAsk Jerry.\n`;
  const files = {
    'clients/acme/workspace/plan.md': 'Jerry pays',
    'clients/acme/workspace/photo.png': '\0\0',
    'clients/acme/workspace/shared/brief.md': 'for Jerry',
    'clients/acme/private/slack-U0LEAD/diary.md': 'Jerry again',
    [`clients/acme/versions/team/old.md/${version}`]: 'Jerry paid',
    [`clients/acme/versions/team/other.md/${version}`]: 'Nobody paid',
    [`clients/acme/versions/shared/brief.md/${version}`]: 'to Jerry',
    [`clients/acme/versions/private/slack-U0LEAD/diary.md/${version}`]: 'Jerry once',
    'clients/acme/skills/systems/tides/SKILL.md': skill('tides'),
  };
  const world = await createWorld(t, { files, settings: { backups: { every_hours: 12, keep: 14 } } });
  fs.copyFileSync('test/features/documents/fixtures/brief.docx', world.home.path('clients/acme/workspace/deal.docx'));
  const guests = await reply(world, '!forget jerry', GUEST);
  assert.match(guests, /Nothing that you can erase[^$]*files: shared\/brief.md\.[^$]*only the team may/);
  assert.doesNotMatch(guests, /plan|deal|old\.md|diary/);
  assert.match(await reply(world, `!forget ${'word '.repeat(500)}`), /2499 characters/);

  const card = await command(world, '!forget jerry');
  assert.match(card.text, /will be erased: old.md, shared\/brief.md\./);
  world.slack.press(STAFF, card, 'Erase');
  await until('the erasure', () => card.text.includes('2 earlier versions'));
  for (const named of ['plan.md', 'deal.docx', 'skills: tides', '1 file could not', 'about 7 more days'])
    assert.ok(card.text.includes(named), named);
  assert.doesNotMatch(card.text, /diary/);
  const kept = Object.keys(files).filter((name) => fs.existsSync(world.home.path(name)));
  assert.equal(kept.length, Object.keys(files).length - 2);
  assert.equal(filesWith(world, 'jerry', 'clients/acme/versions').length, 1);
});

test('a member cannot confirm more than the card showed, nor once they are off the team', async (t) => {
  const world = await createWorld(t, { files: { [MEMORY]: '- Tapir one\n' } });
  const grown = await command(world, '!forget tapir');
  world.home.write(MEMORY, Array.from({ length: 51 }, (_, n) => `- Tapir ${n}\n`).join(''));
  world.slack.press(STAFF, grown, 'Erase');
  await world.sees('more matches now');
  const card = await command(world, '!forget tapir 7');
  const settings = JSON.parse(world.home.read('clients/acme/client.yaml'));
  world.home.write('clients/acme/client.yaml', JSON.stringify({ ...settings, guests: [`slack:${STAFF}`] }));
  world.bot.owner.registry.reload();
  world.slack.press(STAFF, card, 'Erase');
  await world.sees('no longer on the team');
  assert.equal(world.home.read(MEMORY).match(/Tapir/g).length, 51);
});

test('it reaches the private memory of a person whose platform is no longer loaded', async (t) => {
  const folder = 'clients/acme/memory/private/matrix-ann-lee';
  const files = {
    [MEMORY]: '- Quokka deal is signed\n',
    [`${folder}/state.md`]: '- Send the Quokka deal to legal\n- Book the room\n',
    'clients/acme/memory/private/read-me.txt': 'Not a folder',
  };
  const world = await createWorld(t, { files });
  await forget(world, 'quokka');
  assert.equal(world.home.read(`${folder}/state.md`), '- Book the room\n');
  assert.deepEqual(filesWith(world, 'quokka'), []);
});
