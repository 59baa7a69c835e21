import type { App } from '../../core/clients/app.ts';
import type { Feature } from '../../core/feature.ts';
import type { Response } from '../../core/http/server.ts';
import type { Health } from '../../core/util/health.ts';
import { Telemetry } from './telemetry.ts';

export function telemetryFeature(): Feature {
  const telemetry = new Telemetry();
  return {
    name: 'telemetry',
    start: ({ app, log }) => telemetry.openTraces(app.env, log),
    close: () => telemetry.close(),
    on: {
      clientChecked: (client) => telemetry.countEndedRuns(client),
      wrapModel: (client, model) => telemetry.model(client, model),
      wrapToolbox: (toolbox) => telemetry.toolbox(toolbox),
    },
    metrics: async (app, health, authorization) =>
      (await import('./metrics.ts')).metricsResponse({ app, telemetry, health }, authorization),
  };
}

declare module '../../core/feature.ts' {
  interface Feature {
    metrics?(app: App, health: Record<string, Health>, authorization?: string): Promise<Response>;
  }
}
