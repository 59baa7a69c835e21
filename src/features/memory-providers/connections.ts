// Connections to external memory providers. This is a `ToolProvider` with no tools, for its doctor check and cleanup.

import type { McpServer } from '../../core/config/settings.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import type { ToolProvider } from '../../core/tools/tool.ts';
import { type Clock, SECOND } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Log } from '../../core/util/log.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import { digest, Link, resolveServer } from '../mcp/index.ts';
import { type Connect, explainError, nameOf, type Owner } from './provider.ts';

/** No server under `mcp` can have this name, so none shares its folder. */
const SERVER = 'memory_provider';

export function providerConnections(options: { clock: Clock; log: Log }): ToolProvider & { connectMemory: Connect } {
  const links = new Map<string, Link>();
  let closed = false;

  function linkTo({ id, folder, settings, variable }: Owner, written: McpServer): Link {
    if (closed) throw new UserError('The bot is stopping.');
    const owner = { id, folder, variable, settings: { ...settings, mcp: { [SERVER]: written } } };
    const server = resolveServer(owner, SERVER);
    const key = `${id}/${digest([server.transport])}`;
    const held = links.get(key);
    if (held && !held.closed) return held;
    const link = new Link(server, options, () => links.get(key) === link && links.delete(key));
    links.set(key, link);
    return link;
  }

  const connectMemory: Connect = async (owner, settings, signal) => {
    if (settings.kind !== 'mcp') return (await import('./sdks.ts')).connectSdk(owner, settings.kind, settings, signal);
    return (await import('./mcp.ts')).mcpMemory(owner, linkTo(owner, settings.server ?? {}), settings, signal);
  };

  return {
    tools: [],
    connectMemory,
    async toolFindings(owner) {
      const { memory_provider: settings, language } = owner.settings;
      if (!settings) return [];
      const messages = providerMessages[language];
      const [subject, name] = [messages.subject(owner.id), nameOf(settings)];
      try {
        await withTimeout(options.clock, 15 * SECOND, async (signal) =>
          (await connectMemory(owner, settings, signal)).check(),
        );
        return [{ level: 'ok', subject, detail: messages.reached(name) }];
      } catch (error) {
        return [{ level: 'problem', subject, detail: messages.failed(name, explainError(error, messages)) }];
      }
    },
    async releaseClient({ id }) {
      await Promise.all([...links].map(([key, link]) => key.startsWith(`${id}/`) && link.close()));
    },
    async close() {
      closed = true;
      await Promise.all([...links.values()].map((link) => link.close()));
    },
  };
}
