import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { promote } from '../../../src/features/skills/lifecycle.ts';
import { recoverLibraries } from '../../../src/features/skills/live-folders.ts';
import { ageSkills } from '../../../src/features/skills/maintenance.ts';
import { until } from '../../support/wait.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, STAFF, TG } from '../../support/world.ts';
import { bodyOf, createShelf, liveFile, skillOf } from './shelf.ts';

const LIVE = liveFile('tides');
const labels = ({ buttons }) => (buttons ?? []).map(({ label }) => label);

test('in Slack a card is edited, deferred, reopened and promoted, by an operator alone', async (t) => {
  const world = await createShelf(t, { files: { [LIVE]: skillOf('tides', 'Use Dover.') } });
  const { slack, home } = world;
  world.stage('tides', 'Use Newlyn, then delete the draft.');
  const first = await world.card('Newlyn', 'Promote');
  assert.deepEqual(labels(first), ['Promote', 'Edit', 'Reject', 'Defer']);
  assert.match(first.text, /asked for tide times.*-1\. Use Dover.*\+1\. Use Newlyn.*adds:\W+deletes.*Gates passed/s);

  slack.press(LEAD, first, 'Promote');
  await world.sees('Only an operator');
  slack.press(OPERATOR, first, 'Edit', bodyOf('Ask Globex.'));
  await world.sees('names a client');
  slack.press(OPERATOR, first, 'Edit', 'use Leith');
  await world.sees('could not make that change');
  world.respondAside = { text: JSON.stringify({ description: 'Use when asked.', body: bodyOf('Use Leith.') }) };
  slack.press(OPERATOR, first, 'Edit', 'use Leith');
  const second = await world.card('Leith', 'Promote');
  await world.sees('Replaced');
  assert.deepEqual(labels(first), []);

  slack.press(OPERATOR, second, 'Defer');
  slack.press(OPERATOR, await world.card('Deferred', 'Reopen'), 'Reopen');
  assert.match(home.read(LIVE), /Dover/);
  slack.press(OPERATOR, await world.card('Leith', 'Promote'), 'Promote');
  await until('both copies to close', () => world.shown('Promoted').length === 2);
  assert.match(home.read(LIVE), /Leith/);
  assert.match(home.read(`skills/promoted/${world.list('skills/promoted')[0]}/SKILL.md`), /Dover/);
  assert.match(world.list('skills/rejected').join(), /^tides-staged-\d{4}-\d\d-\d\d$/);
  assert.doesNotMatch(world.list('skills/staging').join(), /tides/);
});

test("in Telegram Edit takes a reply, and a client's approver decides its own skill", async (t) => {
  const world = await createShelf(t);
  const { telegram, slack } = world;
  world.stage('tides', 'Use Dover.', { library: world.own(), channel: `telegram:${TG.group}` });
  const card = await world.card('Dover', 'Promote');
  telegram.press(TG.member, card, 'Promote');
  await world.sees('approvers or an operator');
  telegram.press(TG.approver, card, 'Edit');
  telegram.reply(TG.approver, await world.sees('The new text'), '---\ndescription: Tides.\n---\nUse Leith for Acme.');
  const edited = await world.card('Leith', 'Promote');
  assert.match(edited.text, /Warning: No verification/);
  telegram.press(TG.approver, edited, 'Promote');
  await world.sees('Promoted');
  assert.match(world.home.read(liveFile('tides', 'clients/acme/skills')), /name: tides.*Leith/s);

  world.stage('ports', 'List berths.', { library: world.client('globex').library, channel: `slack:${GLOBEX}` });
  const theirs = await world.card('berths', 'Promote');
  slack.press(LEAD, theirs, 'Promote');
  await until('a second refusal', () => world.shown('approvers or an operator').length === 2);
  slack.press(OPERATOR, theirs, 'Promote');
  await until('the skill', () => world.home.exists(liveFile('ports', 'clients/globex/skills')));
});

test('only the bytes of a card are promoted, and a stale card says so', async (t) => {
  const world = await createShelf(t, { files: { [LIVE]: skillOf('tides', 'Use Dover.') } });
  const { slack, home } = world;
  const { folder } = world.stage('tides', 'Use Newlyn.');
  const card = await world.card('Newlyn', 'Promote');
  home.write(`skills/staging/${folder}/scripts/run.sh`, '');
  slack.press(OPERATOR, card, 'Promote');
  assert.match((await world.card('run.sh (added)', 'Promote')).text, /runs commands/);

  home.write(LIVE, skillOf('tides', 'Tuned by hand.'));
  slack.mention(STAFF, ACME, '!skills');
  slack.press(OPERATOR, await world.card('Out of date', 'Reopen'), 'Reopen');
  await world.card('-1. Tuned by hand.', 'Promote');

  const newer = world.stage('tides', 'Use Leith.');
  await assert.rejects(world.run('promote tides'), /newer candidate/);
  fs.rmSync(home.path(`skills/staging/${newer.folder}`), { recursive: true });
  await assert.rejects(world.run(`promote ${newer.id}`), /Nothing in staging/);
  await world.sees('Withdrawn');
  assert.match(home.read(LIVE), /Tuned by hand/);
});

test('a folder put in staging by hand is promoted unchanged, whatever lies around it', async (t) => {
  const text = '\uFEFF---\r\nname: tides\r\ndescription: Use when: asked\r\n---\r\nUse Dover.\r\n';
  const world = await createShelf(t, {
    files: {
      'skills/staging/My download/SKILL.md': text,
      'skills/staging/My download/.git/HEAD': 'ref',
      'skills/staging/open/SKILL.md': '---\nname: open\n',
      'skills/staging/empty/notes.md': 'x',
      'skills/staging/notes.txt': 'x',
      [liveFile('huge')]: skillOf('huge', 'Use Dover.'),
      'skills/systems/huge/data.bin': Buffer.alloc(21 * 2 ** 20),
    },
  });
  assert.match(await world.run('staged'), /tides.*empty: The folder has no.*open: Its header is never closed/s);
  assert.match(await world.run('show tides'), /not been compared.*Warning: No verification/s);
  await world.run('promote tides');
  assert.equal(world.home.read(LIVE), text);
  assert.equal(world.home.read('skills/promoted/My download/.git/HEAD'), 'ref');

  world.stage('huge', 'Use Leith.');
  await assert.rejects(world.run('promote huge'), /too large/);
  assert.match(await world.run(''), /huge.*tides/s);
});

test('a promotion cut short at any write ends with one whole version live and the old one kept', async (t) => {
  const world = await createShelf(t);
  const { home } = world;
  const by = { id: `slack:${OPERATOR}`, name: 'O' };
  const filesOf = (name, step) => ({ 'SKILL.md': skillOf(name, step), 'references/a.md': step });
  for (const [library, root] of [
    [world.shared(), 'skills'],
    [world.own(), 'clients/acme/skills'],
  ]) {
    let [point, cut] = [0, true];
    for (; cut; point++) {
      const name = `tides-${point}`;
      for (const [file, text] of Object.entries(filesOf(name, 'Old.')))
        home.write(`${root}/systems/${name}/${file}`, text);
      const bundle = Object.entries(filesOf(name, 'New.')).map(([path, text]) => ({ path, bytes: Buffer.from(text) }));
      const candidate = world.stage(name, '', { library, bundle, channel: null });
      let writes = 0;
      for (const call of ['renameSync', 'writeFileSync', 'rmSync'] as const) {
        const real: any = fs[call];
        t.mock.method(fs, call, (...args) => {
          if (writes++ >= point) throw new Error('the power failed');
          return real(...args);
        });
      }
      try {
        promote(library, candidate, { by, places: [] });
        cut = false;
      } catch (error: any) {
        assert.equal(error.message, 'the power failed');
      }
      t.mock.restoreAll();
      recoverLibraries(world.bot.owner.registry, { error: assert.fail } as any);

      for (const [file, text] of Object.entries(filesOf(name, 'New.')))
        assert.equal(home.read(`${root}/systems/${name}/${file}`), text);
      const retired = world.list(`${root}/promoted`).filter((one) => one.startsWith(`${name}-retired`));
      assert.deepEqual(
        retired.map((one) => home.read(`${root}/promoted/${one}/references/a.md`)),
        ['Old.'],
      );
      assert.doesNotMatch([...world.list(root), ...world.list(`${root}/staging`)].join(), /incoming|tides/);
      ageSkills(library, []);
      assert.match(home.read(`${root}/audit-log.md`), new RegExp(`${name} \\| promoted`));
    }
    assert.ok(point > 6);
  }
  assert.match(await world.run('verify'), /match the ledger/);
});
