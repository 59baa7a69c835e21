import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { isPlaceStillValid } from '../../../src/core/clients/roles.ts';
import { getState } from '../../../src/core/store/state.ts';
import { DAY, MINUTE } from '../../../src/core/util/clock.ts';
import { steward } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, OPERATOR, resultsIn, SHARED, STAFF } from '../../support/world.ts';

const EXAMPLE = fs.readFileSync('examples/reminders.mjs', 'utf8');
const moduleOf = (body) =>
  `import { defineExtension, UserError, z } from 'steward-agent/sdk';\nexport default defineExtension(${body});`;
const withExtensions = (t, modules, { settings = {}, ...more }: any = {}) =>
  createWorld(t, { settings: { extensions: Object.keys(modules), ...settings }, files: modules, ...more });
const remind = (text) => ({ steps: [{ calls: [['remind_channel', { text, minutes: 30 }]] }] });

const NOTES = moduleOf(`{
  name: 'notes',
  commands: [
    { name: 'keep', usage: 'TEXT…', description: 'Keep a note', guests: true, run: (text, { storage }) => (storage.set(text, { text }), 'Kept ' + storage.keys().length) },
    { name: 'kept', usage: 'TAG', description: 'List the notes', guests: true, run: async (tag, { storage }) => tag + ': ' + (storage.keys().join(', ') || 'none') },
  ],
  tools: [
    { name: 'look_up', description: 'Look up.', input: z.object({ id: z.string().describe('Its id') }), run({ id }, { client }) {
      if (id === 'bad') throw new UserError('No such id.');
      return client.id + ' ' + id;
    } },
  ],
}`);

test("a tool's own card is for approvers, and it and its job survive restarts", async (t) => {
  const world = await withExtensions(t, { 'extensions/reminders.mjs': EXAMPLE });
  const { thread } = await world.ask('remind us', remind('Send the invoice'));
  const card = await world.card('Remind in 30 min?');
  await world.stop();
  await world.start();
  world.slack.press(STAFF, card, 'Approve');
  await world.settle();
  world.slack.mention(STAFF, ACME, '!reminders');
  await world.sees('0 set.');

  world.slack.press(LEAD, card, 'Approve');
  await until('the card to close', () => !card.buttons?.length);
  world.slack.mention(STAFF, ACME, '!reminders');
  await world.sees('1 set.');
  await world.stop();
  await world.start();
  assert.deepEqual(world.shown('Reminder:'), []);
  world.clock.advance(31 * MINUTE);
  const reminder = await world.sees('Reminder: Send the invoice');
  assert.deepEqual([reminder.channel, reminder.thread], [ACME, thread]);
});

test('a tool asks first, is kept from shared channels, and its result is outside text', async (t) => {
  const world = await withExtensions(t, { 'notes.mjs': NOTES });
  const asked = world.ask('look', { steps: [{ calls: [['look_up', { id: '7' }]] }] });
  world.slack.press(LEAD, await world.card('look_up'), 'Approve');
  const { request } = await asked;
  assert.match(resultsIn(request)[0].text, /<outside[^>]*>\s*acme 7/);
  assert.equal(request.tools.find(({ name }) => name === 'look_up').input_schema.properties.id.description, 'Its id');
  const shared = await world.ask('look', { channel: SHARED, user: GUEST });
  assert.ok(!shared.request.tools.some(({ name }) => name === 'look_up'));
});

test('storage is kept apart by client and audience, and /forget reaches it even once the extension is gone', async (t) => {
  const world = await withExtensions(t, { 'notes.mjs': NOTES });
  const command = async (text, reply, channel = ACME, user = STAFF) => {
    world.slack.mention(user, channel, text);
    return world.sees(reply);
  };
  await command('!keep Zephyr budget', 'Kept 1');
  await command('!keep Lunch', 'Kept 2');
  await command('!kept globex', 'globex: none', GLOBEX);
  await command('!kept guest', 'guest: none', SHARED, GUEST);
  await command('!kept team', 'team: Lunch, Zephyr budget');

  await world.stop();
  const settings = world.home.read('steward.yaml');
  world.home.write('steward.yaml', JSON.stringify({ ...JSON.parse(settings), extensions: [] }));
  await world.start();
  world.slack.mention(LEAD, ACME, '!forget Zephyr');
  const card = await world.card('Zephyr budget', 'Erase');
  world.slack.press(LEAD, card, 'Erase');
  await world.sees('Erased');
  await world.stop();
  world.home.write('steward.yaml', settings);
  await world.start();
  assert.equal((await command('!kept after', 'after:')).text, 'after: Lunch');
});

test('/forget calls off a scheduled run that holds the words', async (t) => {
  const world = await withExtensions(t, { 'reminders.mjs': EXAMPLE });
  await world.ask('remind us', remind('Call Zephyr'));
  const card = await world.card('Remind in');
  world.slack.press(LEAD, card, 'Approve');
  await until('the card to close', () => !card.buttons?.length);
  world.slack.mention(LEAD, ACME, '!forget Zephyr');
  world.slack.press(LEAD, await world.card('reminders', 'Erase'), 'Erase');
  await world.sees('Erased');
  world.clock.advance(DAY);
  await world.settle();
  assert.deepEqual(world.shown('Reminder:'), []);
});

test('one that fails to load is named with its cause, and the rest runs, even with settings that rely on it', async (t) => {
  const broken = {
    'throws.mjs': "throw new Error('no licence');",
    'empty.mjs': 'export const other = 1;',
    'typo.mjs': moduleOf("{ name: 'typo', command: [] }"),
    'clash.mjs': moduleOf("{ name: 'clash', commands: [{ name: 'approve', description: 'x', run() {} }] }"),
  };
  const world = await withExtensions(
    t,
    { ...broken, 'notes.mjs': NOTES },
    {
      settings: {
        extensions: ['missing.mjs', ...Object.keys(broken), 'notes.mjs'],
        operators: [`slack:${OPERATOR}`, 'relay:12'],
        tools: { look_up: 'auto', its_tool: 'auto' },
      },
    },
  );
  const causes = {
    'missing.mjs': /There is no file/,
    'throws.mjs': /no licence/,
    'empty.mjs': /export default/,
    'typo.mjs': /Unrecognized key: "command"/,
    'clash.mjs': /already a command "approve"/,
  };
  for (const [file, cause] of Object.entries(causes))
    assert.match((await world.sees(`The extension ${file} did not load`)).text, cause);
  const { request } = await world.ask('look', { steps: [{ calls: [['look_up', { id: 'bad' }]] }] });
  assert.deepEqual(resultsIn(request), [{ text: 'No such id.', failed: true }]);
});

test('/forget cancels an open card that holds the words only in its title or its data', async (t) => {
  const desk = moduleOf(`{
    name: 'desk',
    commands: [
      { name: 'titled', usage: 'TEXT', description: 'x', run: (text, { postCard }) => postCard('open', { title: text, body: 'First' }) },
      { name: 'hidden', usage: 'TEXT', description: 'x', run: (text, { postCard }) => postCard('open', { title: 'Second', body: 'x', data: text }) },
    ],
    cards: [{ name: 'open', onAccept() {} }],
  }`);
  const world = await withExtensions(t, { 'desk.mjs': desk });
  for (const [command, word, shown] of [
    ['titled', 'Zephyr', 'First'],
    ['hidden', 'Borealis', 'Second'],
  ]) {
    world.slack.mention(STAFF, ACME, `!${command} ${word}`);
    const card = await world.card(shown);
    world.slack.mention(LEAD, ACME, `!forget ${word}`);
    const erase = await world.card('Erase for good?', 'Erase');
    world.slack.press(LEAD, erase, 'Erase');
    await until('both cards to close', () => erase.text.includes('Erased') && !card.buttons?.length);
    assert.match(card.text, /Cancelled/);
    assert.ok(!card.text.includes(word));
  }
});

const pagerWith = (create) =>
  moduleOf(`{ name: 'pager', platforms: [{
    id: 'pager', name: 'Pager', env: { credentials: [], isSetUp: () => true },
    capabilities: { threads: 'none', outsiders: 'unlisted', privateReplies: 'dm', backfill: false, commandPrefix: '!' },
    parseId: (text) => text, isPerson: (id) => id.startsWith('p'), doctor: async () => [], create: ${create},
  }] }`);

test('a platform that cannot be created is named, and the others still run', async (t) => {
  const world = await withExtensions(t, { 'pager.mjs': pagerWith("() => { throw new Error('no route'); }") });
  assert.match((await world.sees('pager.mjs did not start')).text, /Pager: no route/);
  await world.ask('still there?');
});

test("a member's DM is still the client's while its platform's extension does not load", async (t) => {
  const world = await withExtensions(
    t,
    { 'pager.mjs': "throw new Error('typo');" },
    { acme: { members: ['pager:p2'] } },
  );
  assert.ok(isPlaceStillValid(world.client(), { channel: 'pager:p2', clientFacing: false }));
  assert.ok(!isPlaceStillValid(world.client(), { channel: 'pager:p9', clientFacing: false }));
});

test("an extension's platform carries a message to its client, and the answer back", async (t) => {
  const create = `async (env, host) => ({
    platform: 'pager', stop: async () => {}, health: () => ({ ok: true }), split: (text) => [text], editIntervalMs: () => 100,
    start: () => host.accept({
      kind: 'message', key: 'pager:1', messageId: '1', text: 'Anyone there?', at: host.clock.now(), addressee: 'bot',
      direct: false, external: false, inThread: false,
      place: { channel: 'pager:r1' }, sender: { id: 'pager:p2', name: 'P', outsider: false },
    }),
    send: async (place, { text }, key) => (host.state.set(place.channel, text), key),
    edit: async (place, id, { text }) => host.state.set(place.channel, text),
    remove: async () => {},
  })`;
  const acme = { channels: ['pager:r1'], members: ['pager:p2'] };
  const world = await withExtensions(t, { 'pager.mjs': pagerWith(create) }, { acme, start: false });
  world.script({ text: 'Hello, room.' });
  await world.start();
  await until('the answer', () => getState(world.client().install, 'pager:pager:r1') === 'Hello, room.');
  assert.match(JSON.stringify(world.requests()[0].system), /Acme is calm and exact/);
});

test('doctor lists the extensions that loaded, and fails on one that did not', async (t) => {
  const { run } = await steward(t, { 'steward.yaml': 'extensions: [notes.mjs, gone.mjs]\n', 'notes.mjs': NOTES });
  const { status, stdout } = await run(['doctor', '--json']);
  const [loaded, gone] = JSON.parse(stdout).filter(({ subject }) => subject === 'extensions');
  assert.deepEqual([status, loaded.level, loaded.detail, gone.level], [1, 'ok', 'notes', 'problem']);
  assert.match(gone.detail, /gone\.mjs did not load.*There is no file/);
});
