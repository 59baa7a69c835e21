import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { command, filesWith, reply } from '../../features/memory/chat.ts';
import { gate } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, OPERATOR, STAFF, TG, textIn } from '../../support/world.ts';

test('an edit or a deletion reaches search, transcripts and the disk, and starts nothing', async (t) => {
  const world = await createWorld(t);
  const { slack, telegram } = world;
  const [typo, slip, order] = ['launch budget 95000usd', 'launch code Indigo4', 'launch soon'].map((text) =>
    slack.say(STAFF, ACME, text),
  );
  const { thread, request, reply: answer } = await world.ask('Summarise');
  assert.match(textIn(request), /95000usd.*Indigo4/);
  const inDm = await world.ask('launch pin Cobalt7', { channel: LEAD });
  const inGroup = telegram.say(TG.member, TG.group, 'launch on Monday');

  const stale = slack.edit(typo, 'launch budget 9,000');
  slack.edit(typo, '<@U0BOT> launch budget 9,500');
  slack.event(stale);
  slack.edit(order, '!pause');
  slack.edit(answer, 'launch, as the bot put it');
  slack.remove(slip);
  slack.remove(inDm.message);
  telegram.edit(inGroup, 'launch on Friday');
  await world.settle();
  assert.equal(world.requests().length, 2);
  const found = await reply(world, '!recall launch');
  assert.deepEqual(found.match(/95000usd|9,\d+|Indigo4|Monday|Friday|soon|pause|put it/g).sort(), ['9,500', 'Friday']);
  const next = textIn((await world.ask('Again', { thread })).request);
  assert.match(next, /9,500.*\[deleted\]/);
  assert.doesNotMatch(next, /95000usd|Indigo4/);
  world.clock.advance(MINUTE);
  await until('the sweep', () => ['95000usd', 'indigo4', 'cobalt7'].every((gone) => !filesWith(world, gone).length));
});

test('a message that is still unanswered is answered as edited, or not at all', async (t) => {
  const world = await createWorld(t);
  const { slack } = world;
  const held = gate();
  const inFlight = async (text) => {
    const before = world.requests().length;
    world.script(() => held.passed.then(() => ({ text: 'Stale' })));
    const message = slack.dm(LEAD, text);
    await until('the call', () => world.requests().length > before);
    return message;
  };
  slack.remove(await inFlight('Sack Otto'));
  await world.settle();
  const asked = await inFlight('Book Monday');
  world.script({ text: 'Friday it is' });
  slack.edit(asked, 'Book Friday');
  await world.sees('Friday it is');
  held.open();
  assert.doesNotMatch(textIn(world.requests().at(-1)), /Book Monday|Otto/);

  await reply(world, '!pause', ACME, OPERATOR);
  slack.remove(slack.mention(STAFF, ACME, 'Never mind'));
  slack.edit(slack.mention(STAFF, ACME, 'Pay 100'), 'Pay 10 euros');
  world.script({ text: 'A tenner' });
  await world.settle();
  slack.say(OPERATOR, ACME, '!resume');
  await world.sees('A tenner');
  await world.settle();
  assert.equal(world.requests().length, 4);
  assert.match(textIn(world.requests()[3]), /Pay 10 euros/);
  assert.deepEqual(world.shown('Stale'), []);

  slack.press(STAFF, await command(world, '!forget euros'), 'Erase');
  await world.sees('Erased');
  assert.doesNotMatch(await reply(world, '!recall tenner'), /A tenner/);
});
