// A world whose skills are worked on as a person would, with a way to stage one that needs no model.
import fs from 'node:fs';
import { runSkills } from '../../../src/features/skills/commands/run.ts';
import { stage } from '../../../src/features/skills/staging.ts';
import { ACME, createWorld, OPERATOR } from '../../support/world.ts';

export const bodyOf = (step) =>
  `## When to use\nSomeone asks for tide times.\n\n## Inputs\nA port.\n\n## Steps\n1. ${step}\n\n## Pitfalls\nSummer time.\n\n## Verification\nTwo highs are listed.\n\n## Side effects\nNone.\n`;

export const skillOf = (name, step, header = '') =>
  `---\nname: ${name}\ndescription: Use when asked for tide times.\n${header}---\n\n${bodyOf(step)}`;

export const liveFile = (name, library = 'skills') => `${library}/systems/${name}/SKILL.md`;

export async function createShelf(t, options: any = {}) {
  const world = await createWorld(t, options);
  const own = () => world.client().library;
  const shared = () => own().parent;
  return Object.assign(world, {
    own,
    shared,
    list: (folder) => (world.home.exists(folder) ? fs.readdirSync(world.home.path(folder)).sort() : []),
    /** As `steward skills` does: the reply, or a thrown error. */
    run: (args, person = OPERATOR, more = {}) =>
      runSkills(
        {
          ...world.bot.owner.contextFor(world.client()),
          by: { id: `slack:${person}`, name: person },
          libraries: [own(), shared()],
          places: [],
          ...more,
        },
        args,
      ),
    stage: (name, step, { library = shared(), channel = `slack:${ACME}`, ...more }: any = {}) =>
      stage(
        library,
        {
          name,
          bundle: [{ path: 'SKILL.md', bytes: Buffer.from(skillOf(name, step)) }],
          author: 'agent',
          trigger: 'a checkpoint',
          checks: { gates: [], duplicates: 'new', warnings: [] },
          by: 'agent',
          ...more,
        },
        channel ? [{ channel }] : [],
      ),
  });
}
