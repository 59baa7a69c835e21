import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getState } from '../../../src/core/store/state.ts';
import { DAY, MINUTE } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GUEST, LEAD, resultsIn, STAFF } from '../../support/world.ts';

const WORKSPACE = 'clients/acme/workspace';
const write = (path, content) => ({ calls: [['write_file', { path, content }]] });
const holds = ({ home }, name, text) =>
  until(
    `${name} to hold ${text}`,
    () => home.exists(`${WORKSPACE}/${name}`) && home.read(`${WORKSPACE}/${name}`) === text,
  );
const withStaff = { members: [`slack:${STAFF}`] };

test("a DM's file reaches the team by its owner's button, and only as the card showed it", async (t) => {
  const world = await createWorld(t, { acme: withStaff });
  const { slack, home } = world;
  await world.ask('draft it', { channel: STAFF, steps: [write('plan.md', 'Quillon')] });
  const card = await world.card('Quillon', 'Share with the team');
  slack.press(LEAD, card, 'Share with the team');
  await world.sees('Only the person whose file');
  home.write(`clients/acme/private/slack-${STAFF}/plan.md`, 'Oxbow');
  slack.press(STAFF, card, 'Share with the team');
  const fresh = await world.card('Oxbow', 'Share with the team');
  assert.ok(!home.exists(`${WORKSPACE}/plan.md`));
  slack.press(STAFF, fresh, 'Share with the team');
  await holds(world, 'plan.md', 'Oxbow');

  // The path now names the team's file.
  world.script(write('plan.md', 'Topaz'));
  slack.dm(STAFF, 'change it');
  const change = await world.card('Topaz');
  slack.dm(LEAD, '!approvals');
  await world.sees('Nothing is waiting');
  assert.deepEqual(world.shown('Topaz'), [change]);
  assert.equal(change.channel, card.channel);
  slack.press(STAFF, change, 'Approve');
  await holds(world, 'plan.md', 'Topaz');
});

test("the client's folder is written only by an approver's button, or a guest's for their own file", async (t) => {
  const acme = { ...withStaff, tools: { run_command: 'auto' }, sandbox: { engine: 'fallback' } };
  const world = await createWorld(t, { acme, files: { [`${WORKSPACE}/logo.png`]: 'a\0b' } });
  const { slack, home } = world;
  world.script(write('shared/a.md', 'Vermilion'), { text: 'written' });
  slack.mention(STAFF, ACME, 'publish');
  const asked = await world.card('Vermilion');
  assert.ok(!asked.buttons.some(({ label }) => label.startsWith('Allow')) && !home.exists(`${WORKSPACE}/shared/a.md`));
  slack.press(LEAD, asked, 'Approve');
  await world.sees('written');
  await holds(world, 'shared/a.md', 'Vermilion');

  const calls = [
    ['run_command', { command: 'printf Saf%s fron > shared/a.md' }],
    ['use_tool', { name: 'share_file', input: { path: 'logo.png' } }],
  ];
  const { request } = await world.ask('again', { steps: [{ calls }] });
  assert.match(resultsIn(request)[0].text, /Saved as to-share\/a.md/);
  assert.equal(home.read(`${WORKSPACE}/shared/a.md`), 'Vermilion');
  for (const mark of ['Saffron', 'attached file'])
    slack.press(LEAD, await world.card(mark, 'Share with the client'), 'Share with the client');
  await holds(world, 'shared/a.md', 'Saffron');
  await holds(world, 'shared/logo.png', 'a\0b');

  await world.ask('for them', { channel: STAFF, steps: [write('shared/b.md', 'Indigo')] });
  const own = await world.card('Indigo', 'Share with the client');
  slack.press(STAFF, own, 'Share with the client');
  const forwarded = await until('a card for an approver', () =>
    world.shown('Indigo').find((one) => one.channel === 'D0LEAD'),
  );
  assert.ok(!home.exists(`${WORKSPACE}/shared/b.md`));
  slack.press(LEAD, forwarded, 'Share with the client');
  await holds(world, 'shared/b.md', 'Indigo');

  await world.ask('mine', { channel: GUEST, steps: [write('c.md', 'Umber')] });
  slack.press(GUEST, await world.card('Umber', 'Share with everyone'), 'Share with everyone');
  await holds(world, 'shared/c.md', 'Umber');
});

test('!files lists and restores versions within their audience, and they expire with no limit set', async (t) => {
  const world = await createWorld(t, { acme: withStaff, files: { [`${WORKSPACE}/deal 7`]: 'signed' } });
  const { slack, home } = world;
  const { request } = await world.ask('clear it', { steps: [write('deal 7', '')] });
  assert.match(resultsIn(request)[0].text, /!files/);
  await world.ask('mine', { channel: STAFF, steps: [write('diary', 'one'), write('diary', 'two')] });
  slack.mention(STAFF, ACME, '!files');
  assert.doesNotMatch((await world.sees('deal 7')).text, /diary/);
  slack.dm(GUEST, '!files restore deal 7');
  await world.sees('No earlier version of');

  slack.mention(STAFF, ACME, '!files deal 7');
  const list = await world.card('Earlier versions of', 'Restore 1');
  slack.press(STAFF, list, 'Restore 1');
  await holds(world, 'deal 7', 'signed');
  slack.mention(STAFF, ACME, '!files restore deal 7');
  await holds(world, 'deal 7', '');
  slack.dm(STAFF, '!files restore diary 1');
  await world.sees('private/diary** is back');
  slack.dm(STAFF, '!files share diary');
  await world.card('one', 'Share with the team');
  slack.press(GUEST, list, 'Restore 1');
  await world.sees('not kept here');

  const { install } = world.bot.owner.registry;
  world.clock.advance(MINUTE);
  await until('a first night', () => getState(install, 'retained:acme'));
  world.clock.advance(46 * DAY);
  await world.settle();
  assert.ok(home.exists('clients/acme/versions/team/deal 7'));
  world.clock.advance(45 * DAY);
  await until('the versions to go', () => !home.exists('clients/acme/versions/team/deal 7'));
});
