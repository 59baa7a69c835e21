import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../../src/core/util/errors.ts';
import { sha256 } from '../../../src/core/util/ids.ts';
import { parseSkill } from '../../../src/features/skills/format.ts';
import { activeSkills, brokenSkills } from '../../../src/features/skills/library.ts';
import { scratch } from '../../support/scratch.ts';

const skill = (name, description = 'Does it.') => `---\nname: ${name}\ndescription: ${description}\n---\n\nSteps.\n`;

test('a skill reads the same with a BOM and CRLF', () => {
  const text =
    '---\nname: brief\ndescription: >\n  Writes\n  briefs.\nmetadata:\n  version: 1.10\n---\n\nA\n\n---\nname: b\n';
  const expected = {
    name: 'brief',
    description: 'Writes briefs.',
    body: 'A\n\n---\nname: b',
    metadata: { version: '1.10' },
    warnings: [],
  };
  assert.deepEqual(parseSkill(text, 'brief'), expected);
  assert.deepEqual(parseSkill(`\uFEFF\r\n${text.replaceAll('\n', '\r\n')}`, 'brief'), expected);
});

test('a file that strays from the format loads with a warning', () => {
  for (const [text, description, warning] of [
    [skill('a', 'Use when: asked'), 'Use when: asked', /not valid YAML/],
    [skill('a', '"Quoted" and\n\tmore'), '"Quoted" and more', /not valid YAML/],
    [skill('a', '*starred*'), '*starred*', /not valid YAML/],
    ['---\nname：a\ndescription：写周报\n---', '写周报', /not valid YAML/],
    [skill('Team/A'), 'Does it.', /lowercase/],
    [skill('a', 'Fine.\nauthor: x'), 'Fine.', /author/],
    [skill('a', ''), 'Steps.', /no description/],
    ['# Title\nFirst words.\n\n---\nname: b', 'First words.', /no YAML header/],
  ] as const) {
    const parsed = parseSkill(text, 'a');
    assert.equal(parsed.description, description);
    assert.match(parsed.warnings.join(), warning);
  }
});

test('any text gives a skill or a plain reason', () => {
  const piece = fc.constantFrom(
    '---\n',
    'name: ',
    'description: ',
    'metadata:',
    '\n',
    '  ',
    '&a ',
    '*a',
    '[',
    ']',
    '"',
    'x',
    ': ',
  );
  const check = (pieces) => {
    try {
      const { name, description } = parseSkill(`---\n${pieces.join('')}\n---\n`, 'a');
      return Boolean(name && description);
    } catch (error) {
      return error instanceof UserError;
    }
  };
  fc.assert(fc.property(fc.array(piece), check), { seed: 1, numRuns: 500 });
  assert.equal(check(['description: ', '&a ', '[', '*a', ']']), true);
});

function setUp(files) {
  const disk = scratch(files);
  return { disk, client: { home: disk.dir, folder: disk.path('clients/acme') } };
}

test("a client's skill hides the shared one, and only systems/ is active", () => {
  const { client } = setUp({
    'skills/systems/b/SKILL.md': skill('b'),
    'skills/systems/a/SKILL.md': Buffer.from(`\uFEFF${skill('a', '周报')}`, 'utf16le'),
    'skills/systems/README.md': 'About.',
    'skills/staging/c/SKILL.md': skill('c'),
    'clients/acme/skills/systems/b/SKILL.md': skill('b', 'Ours.'),
    'clients/globex/skills/systems/d/SKILL.md': skill('d'),
  });
  assert.deepEqual(
    activeSkills(client).map(({ name, description, own }) => [name, description, own]),
    [
      ['a', '周报', false],
      ['b', 'Ours.', true],
    ],
  );
  assert.deepEqual(brokenSkills(client), []);
});

test('a skill is read again only when its file changes', () => {
  const file = 'skills/systems/a/SKILL.md';
  const { disk, client } = setUp({ [file]: skill('a') });
  assert.equal(activeSkills(client)[0], activeSkills(client)[0]);
  disk.write(file, skill('a', 'New.'));
  assert.equal(activeSkills(client)[0].hash, sha256(skill('a', 'New.')));
  fs.rmSync(disk.path('skills'), { recursive: true });
  assert.deepEqual(activeSkills(client), []);
});

test('broken skills are reported and stop no other', () => {
  const { disk, client } = setUp({
    'skills/systems/good/SKILL.md': skill('good'),
    'skills/systems/copy/SKILL.md': skill('good', 'A copy.'),
    'skills/systems/empty/SKILL.md': '',
    'skills/systems/folder/SKILL.md/x': '',
    'skills/systems/none/notes.md': 'x',
    'skills/systems/ours/SKILL.md': skill('ours'),
    'clients/acme/skills/systems/ours/SKILL.md': '---\nname: ours\n',
  });
  fs.symlinkSync('loop', disk.path('skills/systems/loop'));
  assert.deepEqual(
    activeSkills(client).map(({ description }) => description),
    ['Does it.'],
  );
  const broken = brokenSkills(client);
  assert.deepEqual(
    broken.map(({ path }) => path.split('/').at(-2)),
    ['empty', 'folder', 'loop', 'none', 'copy', 'ours'],
  );
  assert.match(broken.at(-1).reason, /never closed/);
  assert.ok(!JSON.stringify(broken).includes(disk.dir));
});
