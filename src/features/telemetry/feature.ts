import type { Feature } from '../../core/feature.ts';
import { Telemetry } from './telemetry.ts';

const EXPORTER_SETTINGS = ['ENDPOINT', 'PROTOCOL', 'CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'];

export function telemetryFeature(): Feature {
  const telemetry = new Telemetry();
  return {
    name: 'telemetry',
    variables: [
      'STEWARD_METRICS_TOKEN',
      'OTEL_SDK_DISABLED',
      'OTEL_TRACES_EXPORTER',
      ...EXPORTER_SETTINGS.flatMap((name) => [`OTEL_EXPORTER_OTLP_${name}`, `OTEL_EXPORTER_OTLP_TRACES_${name}`]),
    ],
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
