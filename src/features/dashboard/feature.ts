import type { Feature } from '../../core/feature.ts';
import { dashboardCli } from './cli.ts';
import { dashboardCommand } from './link.ts';
import { DashboardServer } from './server.ts';

export function dashboardFeature(): Feature {
  const server = new DashboardServer();
  return {
    name: 'dashboard',
    commands: [dashboardCommand(server.link)],
    data: 'none',
    routes: server.routes,
    start: (host) => server.start(host),
    ...dashboardCli(server.link),
  };
}
