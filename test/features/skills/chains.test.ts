import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { parseSkill, writeSkill } from '../../../src/features/skills/format.ts';
import { activeSkills } from '../../../src/features/skills/library.ts';
import { skillIndex } from '../../../src/features/skills/listing.ts';
import { loadFile, renderSkill } from '../../../src/features/skills/render.ts';
import { createShelf, liveFile, skillOf } from './shelf.ts';

const [TEAM, CLIENT_FACING]: any[] = [{ clientFacing: false }, { clientFacing: true }];
const needing = (needs, more = '') => `metadata:\n  needs: ${needs}\n${more}`;

test('a chain loads in order, once each, and only what its readers may see', async (t) => {
  const world = await createShelf(t, {
    files: {
      [liveFile('post')]: skillOf(
        'post',
        'Write.',
        needing('[core/tone, core/rates, core/open, client/AGENTS.md, client/.env, client/../globex/voice.md]'),
      ),
      'skills/systems/post/references/hooks.md': 'Hooks.',
      'skills/core/tone/SKILL.md': skillOf('tone', 'Shared tone.', needing('core/tone client/voice.md')),
      'skills/core/open/SKILL.md': '---\nname: open\n',
      'clients/acme/skills/core/rates/SKILL.md': skillOf(
        'rates',
        'Our margin.',
        needing('core/tone', '  audience: Team\n'),
      ),
      'clients/acme/AGENTS.md': 'They pay late.',
      'clients/acme/.env': 'KEY=hidden',
    },
  });
  const [post] = activeSkills(world.client());
  const team = renderSkill(world.client(), TEAM, post);
  assert.match(
    team,
    /calm and exact.*Shared tone.*Our margin.*core\/open\n\(Not available.*pay late.*Write\..*references\/hooks\.md/s,
  );
  assert.equal(team.split('Shared tone').length, 2);
  assert.doesNotMatch(team, /hidden|loud|Hooks\./);
  assert.doesNotMatch(renderSkill(world.client(), CLIENT_FACING, post), /margin|pay late/);
  assert.doesNotMatch(renderSkill(world.client('globex'), TEAM, post), /margin|pay late|calm/);

  fs.symlinkSync(world.home.path('clients/acme/.env'), world.home.path('skills/systems/post/link'));
  assert.equal(loadFile(post, '.\\references\\hooks.md'), 'Hooks.');
  for (const file of ['link', '../../core/tone/SKILL.md']) assert.throws(() => loadFile(post, file), /has no file/);
});

test("the index keeps its budget, and a place for the pinned and the client's own", async (t) => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [liveFile(`s${n}`), skillOf(`s${n}`, 'Go.')]));
  files[liveFile('zulu', 'clients/acme/skills')] = skillOf('zulu', 'Go.');
  const world = await createShelf(t, { files });
  await world.run('pin s99');
  const index = skillIndex(world.client(), TEAM).join('\n');
  assert.ok(index.length < 2600);
  assert.match(index, /^- s99:.*\n- zulu:[\s\S]*find_skill/);
});

test('what is read leniently is written strictly, with nothing of its header lost', () => {
  const loose =
    '---\nname: a\ndescription: Use when: asked\nversion: 1.10\nlicense: MIT\nmetadata:\n  needs: [core/a, core/b]\n---\nGo.';
  const text = writeSkill(parseSkill(loose, 'a'), loose);
  const { warnings, metadata } = parseSkill(text, 'a');
  assert.deepEqual([warnings, metadata], [[], { version: '1.10', needs: 'core/a core/b' }]);
  assert.match(text, /^license: MIT$/m);
});
