import type { Settings } from '../../core/config/settings.ts';
import { sandboxMessages } from '../../core/messages/sandbox.ts';
import type { Finding } from '../../core/util/errors.ts';
import { browserNeeds, chromiumPath, hasOwnSandbox } from './installed.ts';

/** Warns of each Chromium that cannot start in bubblewrap and so runs outside it. As root that never happens. */
export async function browserFindings(home: string, { clients, install }: Settings): Promise<Finding[]> {
  if (!hasOwnSandbox()) return [];
  const users = [...clients.values()].filter(
    (settings) => settings.tools.browser_open !== 'forbid' && !browserNeeds({ settings }),
  );
  const { browserOutside, browserFix } = sandboxMessages[install.language];
  const findings: Finding[] = [];
  for (const [program = '', settings] of new Map(users.map((settings) => [chromiumPath({ settings }), settings]))) {
    const { failsInBubblewrap } = await import('./launch.ts');
    if (await failsInBubblewrap({ home, settings }))
      findings.push({ level: 'warning', subject: 'Chromium', detail: browserOutside(program), fix: browserFix });
  }
  return findings;
}
