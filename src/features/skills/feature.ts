import type { Feature } from '../../core/feature.ts';
import { SECOND } from '../../core/util/clock.ts';
import { isMisplacedCard } from './access.ts';
import { patchSkillRequest, skillsCli, skillsRequest } from './cli-commands.ts';
import { candidateDecision, skillsCommand } from './commands/register.ts';
import { skillsData } from './data.ts';
import { skillIndex } from './listing.ts';
import { recoverLibraries } from './live-folders.ts';
import { skillTools } from './tools.ts';

export function skillsFeature(): Feature {
  let runUpkeep: (() => void) | undefined;
  return {
    name: 'skills',
    doctor: async (context) => (await import('./cli/check.ts')).skillFindings(context),
    cli: skillsCli,
    requests: [skillsRequest, patchSkillRequest],
    on: {
      maySendFromInstall: (app, row) => !isMisplacedCard(app, row),
    },
    decisions: [candidateDecision],
    commands: [skillsCommand],
    data: skillsData,
    tools: skillTools,
    start: ({ app, log }) => recoverLibraries(app, log),
    promptSections: [
      {
        layer: 'knowledge',
        order: 20,
        render: ({ client, conversation }) => ({
          'Skills (call load_skill before using one)': skillIndex(client, conversation),
        }),
      },
    ],
    periodic: [
      {
        everyMs: 30 * SECOND,
        firstAfterMs: SECOND,
        async run({ app, log, shutdown }) {
          runUpkeep ??= (await import('./maintenance.ts')).createUpkeepTask(app, log);
          if (!shutdown.aborted) runUpkeep();
        },
      },
    ],
  };
}
