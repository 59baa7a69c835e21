import { type Invocation, tell } from '../../../core/cli/command.ts';
import { prepareHome } from '../../../core/clients/home.ts';
import { systemClock } from '../../../core/util/clock.ts';
import { withUnpacked } from '../import-client.ts';
import { backupMessages } from '../messages.ts';
import { readArchive } from '../read.ts';
import { importClientRequest, repeatErasuresRequest } from '../requests.ts';
import { exitOnSignals } from '../scratch.ts';

export async function run({ home, language, call, operands: [file = ''] }: Invocation): Promise<undefined> {
  const say = backupMessages[language];
  exitOnSignals();
  await readArchive({ file, kind: 'client', say });
  prepareHome(home);
  await withUnpacked({ home, clock: systemClock, language }, file, async (unpacked) => {
    const problems = await call(importClientRequest, unpacked);
    const repeated = await call(repeatErasuresRequest, { client: unpacked.id });
    for (const line of [say.imported(unpacked.id), ...problems, ...repeated, say.noSecrets, say.askAgain]) tell(line);
  });
}
