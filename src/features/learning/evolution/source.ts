import { UserError } from '../../../core/util/errors.ts';
import { escapeMarkdown } from '../../../core/util/text.ts';
import { endFiring, type ScheduleSource, type Sources } from '../../schedules/index.ts';
import { named, skillsFor } from '../../skills/index.ts';
import { evolutionMessages } from './messages.ts';

declare module '../../schedules/tables.ts' {
  interface Sources {
    evolve: { kind: 'evolve'; skill: string };
  }
}

export const evolutionSource: ScheduleSource<Sources['evolve']> = {
  kind: 'evolve',
  withoutRun: true,
  fromInput(client, { evolve_skill: name }, { origin }) {
    if (!name) return undefined;
    const skill = named(skillsFor(client, origin), name);
    if (!skill) throw new UserError(`No skill is named ${name}.`);
    return { kind: 'evolve', skill: skill.folderName };
  },
  check({ settings }, _, { origin, destination }) {
    if (origin.clientFacing || destination.clientFacing)
      throw new UserError(evolutionMessages[settings.language].teamOnly);
  },
  describe: ({ settings }, { skill }) => [
    evolutionMessages[settings.language].scheduleInput(escapeMarkdown(skill), settings.trials.evolve_usd),
  ],
  async start(context, { skill }, firing, shutdown) {
    const ending = await (await import('./scheduled.ts')).runEvolution(context, skill, firing, shutdown);
    return () => endFiring(context.client, firing.id, ending);
  },
};
