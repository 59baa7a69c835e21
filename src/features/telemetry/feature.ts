import type { Feature } from '../../core/feature.ts';
import { Telemetry } from './telemetry.ts';

export function telemetryFeature(): Feature {
  const telemetry = new Telemetry();
  return {
    name: 'telemetry',
    data: 'none',
    start: ({ app, log }) => telemetry.openTraces(app.env, log),
    close: () => telemetry.close(),
    on: {
      clientChecked: (client) => telemetry.countEndedRuns(client),
      wrapModel: (client, model) => telemetry.model(client, model),
      wrapToolbox: (toolbox) => telemetry.toolbox(toolbox),
    },
    routes: [
      {
        path: '/metrics',
        async handle({ headers }, { app, health }) {
          const { metricsResponse } = await import('./metrics.ts');
          return metricsResponse({ app, telemetry, health: health() }, headers.get('authorization') ?? '');
        },
      },
    ],
  };
}
