import { UserError } from '../../base/errors.ts';
import { dashboardLinkWording } from '../../base/wording/dashboard-link.ts';
import { type Invocation, print, tell } from '../command.ts';
import { connectControl } from '../control.ts';

export async function run({ home, language, say }: Invocation): Promise<undefined> {
  const bot = await connectControl(home);
  if (!bot) throw new UserError(dashboardLinkWording[language].needsBot);
  const answer = await bot.request('dashboard', {});
  if (!answer) throw new UserError(say.noAnswer);
  const { url, notes } = answer.result as { url: string; notes: string[] };
  print(url);
  for (const note of notes) tell(note);
}
