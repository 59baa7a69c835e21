import type { Feature } from '../../core/feature.ts';
import { dashboardCommand, type Linker } from './link.ts';
import { DashboardServer } from './server.ts';

export function dashboardFeature(): Feature {
  const server = new DashboardServer();
  return {
    name: 'dashboard',
    commands: [dashboardCommand(server.link)],
    data: 'none',
    routes: server.routes,
    start: (host) => server.start(host),
    dashboardLink: server.link,
  };
}

declare module '../../core/feature.ts' {
  interface Feature {
    dashboardLink?: Linker;
  }
}
