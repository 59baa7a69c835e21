import { z } from 'zod';
import type { Invocation } from '../../core/cli/command.ts';
import { print, tell } from '../../core/cli/command.ts';
import { defineRequest, TERMINAL_OPERATOR } from '../../core/cli/request.ts';
import type { Feature } from '../../core/feature.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Linker } from './link.ts';
import { dashboardLinkMessages } from './link-messages.ts';

/** `steward dashboard`. Only a running bot can give a link. */
export function dashboardCli(link: Linker): Pick<Feature, 'cli' | 'requests'> {
  const request = defineRequest({
    name: 'dashboard',
    input: z.object({}),
    run: ({ app }) => link(TERMINAL_OPERATOR, app.settings.install.language),
  });
  async function run({ language, botIsRunning, call }: Invocation): Promise<undefined> {
    if (!(await botIsRunning())) throw new UserError(dashboardLinkMessages[language].needsBot);
    const { url, notes } = await call(request, {});
    print(url);
    for (const note of notes) tell(note);
  }
  return {
    requests: [request],
    cli: [
      {
        name: 'dashboard',
        usage: '',
        help: {
          en: ['Print a link that signs you in to the dashboard', 'The bot must be running. The link works once.'],
          zh: ['输出控制台的登录链接', '机器人必须正在运行。链接只能使用一次。'],
        },
        load: async () => ({ run }),
      },
    ],
  };
}
