import { connectControl } from '../../cli/control.ts';
import { type Invocation, print, tell } from '../../core/cli/command.ts';
import { UserError } from '../../core/util/errors.ts';
import { dashboardLinkMessages } from './link-messages.ts';

export async function run({ home, language, say }: Invocation): Promise<undefined> {
  const bot = await connectControl(home);
  if (!bot) throw new UserError(dashboardLinkMessages[language].needsBot);
  const answer = await bot.request('dashboard', {});
  if (!answer) throw new UserError(say.noAnswer);
  const { url, notes } = answer.result as { url: string; notes: string[] };
  print(url);
  for (const note of notes) tell(note);
}
