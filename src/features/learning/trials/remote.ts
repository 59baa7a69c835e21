// Cases stay on their client's shard, so each worker runs a shared candidate's trial and sends the gateway the counts.
import type { AdminApp } from '../../../core/clients/app.ts';
import type { ForGateway } from '../../../core/store/shard-schema.ts';
import { firstTime } from '../../../core/store/state.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { type CaseResult, openCandidates, updateCandidate } from '../../skills/index.ts';
import { refreshCard } from './cards.ts';

declare module '../../../core/store/shard-schema.ts' {
  interface GatewayMessages {
    results: { candidate: string; job: string; results: CaseResult[] };
  }
}

/** On a worker whose copy of the library has changed: queues the trials that the gateway is waiting for. */
export function queueAwaitedTrials({ install, library, clock }: AdminApp): void {
  install.commit(() => {
    for (const { id, evidence } of openCandidates(library)) {
      const wanted = evidence?.awaited?.includes(library.copy?.shard ?? '');
      if (wanted && firstTime(install, `trial:${evidence?.job}`)) setTimer(install, 'trial', id, clock.now());
    }
  });
}

/** On the gateway: saves one worker's results. */
export function saveTrialResults(app: AdminApp, shard: string, report: ForGateway & { kind: 'results' }): void {
  const { install, library } = app;
  const candidate = openCandidates(library).find(({ id }) => id === report.candidate);
  const before = candidate?.evidence;
  if (!candidate || before?.job !== report.job) return;
  const results = [
    ...before.results.filter((one) => one.shard !== shard),
    ...report.results.map((one) => ({ ...one, shard })),
  ];
  const evidence = { ...before, results, awaited: before.awaited?.filter((one) => one !== shard) };
  install.commit(() => {
    updateCandidate(library, candidate, { evidence });
    refreshCard(app, library, { ...candidate, evidence });
  });
}
