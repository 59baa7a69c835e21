// Wires the dashboard to HTTP. Its pages load with the first link, and where no server runs, a link starts one.

import type { ClientRegistry } from '../core/clients/registry.ts';
import type { Environment } from '../core/config/environment.ts';
import { type Listener, type Routes, serveHttp } from '../core/http/server.ts';
import { globalPress } from '../core/ingress/global-commands.ts';
import { UserError } from '../core/util/errors.ts';
import type { Log } from '../core/util/log.ts';
import { Access, LINK_MINUTES } from '../features/dashboard/access.ts';
import type { Services } from '../features/dashboard/context.ts';
import type { Dashboard, WebRequest } from '../features/dashboard/dashboard.ts';
import type { Linker } from '../features/dashboard/link.ts';
import { dashboardLinkMessages } from '../features/dashboard/link-messages.ts';

const DEFAULT_PORT = 8787;
const ANY_FREE_PORT = 0;
const LOOPBACK = '127.0.0.1';

function portOf({ STEWARD_PORT: written }: Environment): number {
  if (!written) return DEFAULT_PORT;
  if (/^\d+$/.test(written) && Number(written) <= 65_535) return Number(written);
  throw new UserError(`STEWARD_PORT is "${written}". It must be a port number, such as ${DEFAULT_PORT}.`);
}

const urlHost = (bound: string): string =>
  bound === '0.0.0.0' || bound === '::' ? LOOPBACK : bound.includes(':') ? `[${bound}]` : bound;

export function createWeb({ app, contextFor }: Pick<Services, 'contextFor'> & { app: ClientRegistry }, log: Log) {
  const { env, clock } = app;
  const host = env.STEWARD_HOST ?? LOOPBACK;
  const access = new Access(clock);
  const services: Services = { app, contextFor, lobbyPress: (event) => globalPress(app, event) };
  let pages: Promise<Dashboard> | undefined;
  let listener: Promise<Listener> | undefined;
  let closed = false;

  function loadPages(): Promise<Dashboard> {
    pages ??= import('../features/dashboard/dashboard.ts').then(({ Dashboard }) =>
      Dashboard.open(services, access, log),
    );
    return pages;
  }

  const dashboard = async (request: WebRequest) => (await loadPages()).respond(request);

  const listen = (port: number, routes?: Routes) => serveHttp({ host, port, routes, dashboard, log });

  async function listenForDashboard(): Promise<Listener> {
    try {
      return await listen(portOf(env));
    } catch (error) {
      // Where nobody relies on the port, any will do.
      if (env.STEWARD_PORT || app.settings.install.public_url) throw error;
      return listen(ANY_FREE_PORT);
    }
  }

  const link: Linker = async (person, language) => {
    if (closed) throw new UserError(dashboardLinkMessages[language].needsBot);
    listener ??= listenForDashboard();
    const { port } = await listener.catch((error: unknown) => {
      listener = undefined;
      throw error;
    });
    await loadPages();
    const words = dashboardLinkMessages[language];
    const { public_url } = app.settings.install;
    return {
      url: `${public_url ?? `http://${urlHost(host)}:${port}`}/dashboard/enter?token=${access.invite(person)}`,
      notes: [words.once(LINK_MINUTES), ...(public_url ? [] : [words.local(port)])],
    };
  };

  return {
    link,
    /** Starts the server now, with health, metrics and webhooks beside the dashboard. */
    async serve(routes: Routes): Promise<void> {
      listener = listen(portOf(env), routes);
      await listener;
    },
    async close(): Promise<void> {
      closed = true;
      (await listener?.catch(() => undefined))?.close();
      (await pages)?.close();
    },
  };
}
