import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { activeSkills } from '../skills/library.ts';
import { defineTool } from './tool.ts';

export const skillTools = [
  defineTool({
    name: 'load_skill',
    description: "Read a skill's instructions before doing what it covers.",
    input: z.object({ name: z.string() }),
    policy: 'auto',
    effect: 'reads',
    async run({ name }, { client }) {
      const skill = activeSkills(client).find((one) => one.name.toLowerCase() === name.trim().toLowerCase());
      if (!skill) throw new UserError(`No active skill is named ${name}.`);
      return { text: skill.body || skill.description, used: [`skill:${skill.name}@${skill.hash.slice(0, 12)}`] };
    },
  }),
];
