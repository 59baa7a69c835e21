import { printNotice } from '../core/cli/command.ts';
import type { LockOwner } from '../core/cli/request.ts';
import { ClientRegistry } from '../core/clients/registry.ts';
import type { Environment } from '../core/config/environment.ts';
import { Features } from '../core/feature.ts';
import { Search } from '../core/search/search.ts';
import { toolboxOf } from '../core/tools/toolbox.ts';
import { systemClock } from '../core/util/clock.ts';
import { createLog } from '../core/util/log.ts';
import { plain, renderMarkdown } from '../platforms/terminal/markdown.ts';
import { clientContexts } from './client-context.ts';
import { loadFeatures } from './features.ts';

/** Opens the home for requests when no bot runs. The caller holds its lock. */
export async function openOwner(home: string, env: Environment): Promise<LockOwner & { close(): Promise<unknown> }> {
  const log = createLog('warn');
  // Fresh instances, because features cannot be used again once the toolbox has closed them.
  const features = new Features(await loadFeatures(home, { clock: systemClock, log: createLog('error') }));
  const toolbox = toolboxOf(features.all);
  const registry = new ClientRegistry(home, env, systemClock, features);
  const search = new Search({ env, clock: systemClock, log, onProgress: printNotice });
  return {
    app: registry,
    search,
    alone: { showProgress: (markdown) => printNotice(renderMarkdown(markdown, plain).lines.join('\n')) },
    contextFor: clientContexts(registry, search, toolbox, log),
    close: () => Promise.all([search.close(), toolbox.close()]).finally(() => registry.close()),
  };
}
