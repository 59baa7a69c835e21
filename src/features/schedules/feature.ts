import type { Feature } from '../../core/feature.ts';
import { fireIfDue } from './calendar.ts';
import { startNext } from './start-firing.ts';
import { scheduleTools } from './tools.ts';

export function schedulesFeature(): Feature {
  let startedAt = 0;
  const starting = new Set<string>();
  return {
    name: 'schedules',
    tools: scheduleTools,
    start({ app }) {
      startedAt = app.clock.now();
    },
    jobs: [
      {
        kind: 'schedule',
        heldByPause: true,
        run: ({ client }, id) => client.commit(() => fireIfDue(client, id, startedAt)),
      },
      {
        kind: 'firing',
        heldByPause: true,
        run: (context, subject, signal, host) =>
          startNext(context, subject.split(':')[0] ?? '', starting, host, signal),
      },
    ],
  };
}
