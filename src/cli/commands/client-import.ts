import { systemClock } from '../../base/clock.ts';
import { keepingWording } from '../../base/wording/keeping.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { prepareHome } from '../../clients/home.ts';
import { withUnpacked } from '../../keeping/adopt.ts';
import { readArchive } from '../../keeping/read.ts';
import { exitOnSignals } from '../../keeping/scratch.ts';
import { type Invocation, tell } from '../command.ts';
import { callOwner } from '../owner.ts';

export async function run({ home, language, operands: [file = ''] }: Invocation): Promise<undefined> {
  const say = keepingWording[language];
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
