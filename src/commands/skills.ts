import { clip, firstWord, literal } from '../base/text.ts';
import type { Client } from '../clients/client.ts';
import { activeSkills, brokenSkills } from '../skills/library.ts';
import { type Command, wordsOf } from './command.ts';

function list(client: Client): string {
  const words = wordsOf(client);
  const skills = activeSkills(client).map(
    ({ name, description, own }) =>
      `- **${literal(name)}**${own ? ` (${words.ownSkill})` : ''}: ${literal(clip(description, 140))}`,
  );
  const broken = brokenSkills(client).map(({ path, reason }) => `- ${literal(path)}: ${literal(reason)}`);
  return [
    ...(skills.length ? [words.skillsHeading(skills.length), skills.join('\n'), words.showSkill] : [words.noSkills]),
    ...(broken.length ? [words.brokenSkills, broken.join('\n')] : []),
  ].join('\n\n');
}

export const skillsCommand: Command = {
  run({ client, event }) {
    const [verb, rest] = firstWord(event.args);
    if (verb === '' || verb === 'list' || (verb === 'show' && !rest)) return list(client);
    const name = verb === 'show' ? rest : event.args.trim();
    const skill = activeSkills(client).find((one) => one.name.toLowerCase() === name.toLowerCase());
    if (!skill) return wordsOf(client).noSuchSkill(literal(name));
    return `**${literal(skill.name)}**: ${literal(skill.description)}\n\n${skill.body}`;
  },
};
