import { chatInput } from '../../core/cli/chat-command.ts';
import { defineRequest } from '../../core/cli/request.ts';
import { skillsContextOf } from '../skills/index.ts';

export const testSkillRequest = defineRequest({
  name: 'testSkill',
  input: chatInput,
  run: async (owner, input) =>
    (await import('./commands/cases.ts')).testSkill(skillsContextOf(owner, input), input.args),
});

export const evolveSkillRequest = defineRequest({
  name: 'evolveSkill',
  input: chatInput,
  run: async (owner, input) =>
    (await import('./commands/evolve.ts')).orderEvolution(skillsContextOf(owner, input), input.args, true).id,
});

export const followEvolutionRequest = defineRequest({
  name: 'followEvolution',
  input: chatInput,
  run: async (owner, input) =>
    (await import('./cli/follow-evolution.ts')).followEvolution(skillsContextOf(owner, input), input.args, owner.alone),
});
