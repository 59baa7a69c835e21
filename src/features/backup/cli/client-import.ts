import { callOwner } from '../../../cli/owner.ts';
import { type Invocation, tell } from '../../../core/cli/command.ts';
import { prepareHome } from '../../../core/clients/home.ts';
import { readEnvironment } from '../../../core/config/environment.ts';
import { systemClock } from '../../../core/util/clock.ts';
import { withUnpacked } from '../import-client.ts';
import { backupMessages } from '../messages.ts';
import { readArchive } from '../read.ts';
import { exitOnSignals } from '../scratch.ts';

export async function run({ home, language, operands: [file = ''] }: Invocation): Promise<undefined> {
  const say = backupMessages[language];
  exitOnSignals();
  await readArchive({ file, kind: 'client', say });
  prepareHome(home);
  await withUnpacked({ home, clock: systemClock, language }, file, async (unpacked) => {
    const env = readEnvironment(home, process.env);
    const problems = await callOwner(home, env, 'adoptClient', unpacked);
    const repeated = await callOwner(home, env, 'repeatErasures', { client: unpacked.id });
    for (const line of [say.imported(unpacked.id), ...problems, ...repeated, say.noSecrets, say.askAgain]) tell(line);
  });
}
