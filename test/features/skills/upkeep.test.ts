import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../../src/core/util/clock.ts';
import { ageSkills, offerBundled } from '../../../src/features/skills/maintenance.ts';
import { scratch } from '../../support/scratch.ts';
import { ACME } from '../../support/world.ts';
import { createShelf, liveFile, skillOf } from './shelf.ts';

const PLACES: any = [{ channel: `slack:${ACME}` }];

test('only what the agent made and nobody uses goes stale, is archived and can be restored', async (t) => {
  const world = await createShelf(t, { files: { [liveFile('mine')]: skillOf('mine', 'By hand.') } });
  const after = (days) => {
    world.clock.advance(days * DAY);
    return ageSkills(world.shared(), PLACES);
  };
  for (const name of ['idle', 'used', 'pinned', 'mine'])
    await world.run(`promote ${world.stage(name, 'Go.', { channel: null }).id}`);
  await world.run('pin pinned');
  world.stage('ignored', 'Wait.');
  await world.card('ignored', 'Promote');
  assert.deepEqual(after(29), []);
  await world.card('Nobody decided', 'Reopen');
  assert.deepEqual(after(1), ['idle', 'used']);
  assert.deepEqual(after(59), ['idle', 'used']);
  await world.ask('tides?', { steps: [{ calls: [['load_skill', { name: 'used' }]] }] });
  assert.deepEqual(after(1), []);
  await world.sees('without use: idle.');
  assert.deepEqual(world.list('skills/systems'), ['mine', 'pinned', 'used']);
  assert.match(world.list('skills/promoted').join(), /idle-archived-\d{4}/);
  await world.run('restore idle');
  assert.equal(world.home.read(liveFile('idle')), skillOf('idle', 'Go.'));
  assert.deepEqual(after(150), ['idle', 'used'], 'a bot that was off warns before it archives');
  assert.equal(world.shown('ignored').length, 1);
});

test('an upgrade stages new and changed skills once, and overwrites none', async (t) => {
  const files = { [liveFile('same')]: skillOf('same', 'Go.'), [liveFile('tuned')]: skillOf('tuned', 'By hand.') };
  const world = await createShelf(t, { files });
  const shipped = scratch({
    'systems/same/SKILL.md': skillOf('same', 'Go.'),
    'systems/tuned/SKILL.md': skillOf('tuned', 'Better.'),
    'core/tone/SKILL.md': '---\nname: tone\ndescription: Tone.\n---\nBe plain.',
  });
  const start = () => offerBundled(world.shared(), PLACES, { folder: shipped.dir });
  start();
  await world.sees('changed skills: tuned, core/tone.');
  assert.match(await world.run('diff tuned'), /-1\. By hand.*\+1\. Better/s);
  await world.run('reject tuned');
  await world.run('promote core/tone');
  start();
  assert.doesNotMatch(await world.run('staged'), /tuned|tone|same/);
  assert.match(world.home.read('skills/core/tone/SKILL.md'), /Be plain/);
  for (const [file, text] of Object.entries(files)) assert.equal(world.home.read(file), text);
});

test('a bot that starts on an older library tells the operator what waits in staging', async (t) => {
  const world = await createShelf(t, { upgraded: true, files: { [liveFile('mine')]: skillOf('mine', 'By hand.') } });
  const notice = await world.sees('They wait in staging');
  assert.equal(notice.channel, 'D0OPERATOR');
  assert.match(notice.text, /linkedin-post/);
  assert.match(await world.run('staged'), /linkedin-post/);
  assert.ok(!world.home.exists(liveFile('linkedin-post')));
});

test('a folder put in staging gets a card with no command', async (t) => {
  const world = await createShelf(t, { files: { 'skills/staging/tides/SKILL.md': skillOf('tides', 'Use Dover.') } });
  world.clock.advance(2000);
  assert.match((await world.card('Use Dover.', 'Promote')).text, /New skill: tides/);
});
