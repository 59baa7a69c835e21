// Tries the fallback models when one fails. It wraps the meter, so each attempt is checked and charged separately.

import type { Client } from '../clients/client.ts';
import { ModelError, type ModelFailure } from '../model/model.ts';
import { getState, setState } from '../store/state.ts';
import { HOUR, MINUTE } from '../util/clock.ts';
import type { Log } from '../util/log.ts';
import type { MeteredModel } from './meter.ts';

const OUTAGES: ModelFailure[] = ['passing', 'billing', 'unknown_model'];
const COOLDOWN_FACTOR = 10;

interface FallbackUse {
  model: string;
  at: number;
}

/** The fallback that last answered for this model. */
export const lastFallback = (client: Client, model: string): FallbackUse | undefined =>
  JSON.parse(getState(client, `stand-in:${model}`) ?? 'null') ?? undefined;

export function withFallback(client: Client, log: Log, ask: MeteredModel): MeteredModel {
  const { clock } = client;
  const isCoolingDown = (model: string) => Number(getState(client, `resting:${model}`) ?? 0) > clock.now();

  /** A model that failed is tried last for a while. The longer it took to fail, the longer the cooldown. */
  function startCooldown(model: string, { details }: ModelError, lostMs: number): void {
    const ms = Math.min(HOUR, Math.max(MINUTE, details.retryAfterMs ?? 0, lostMs * COOLDOWN_FACTOR));
    setState(client, `resting:${model}`, String(clock.now() + ms));
  }

  return async (request, purpose) => {
    const wanted = request.model;
    const models = [...new Set([wanted, ...client.settings.models.fallback])];
    if (request.noFallback || models.length === 1) return ask(request, purpose);
    const failures = new Map<string, ModelError>();
    for (const model of models.toSorted((a, b) => Number(isCoolingDown(a)) - Number(isCoolingDown(b)))) {
      const started = clock.now();
      try {
        const answer = await ask({ ...request, model }, purpose);
        if (isCoolingDown(model)) setState(client, `resting:${model}`, undefined);
        if (model !== wanted) {
          log.warn({ client: client.id, wanted, model, ...purpose }, 'a fallback model answered');
          setState(client, `stand-in:${wanted}`, JSON.stringify({ model, at: clock.now() } satisfies FallbackUse));
        }
        return answer;
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const { failure } = error;
        if (failure === 'aborted' || failure === 'stale_thinking') throw error;
        if (OUTAGES.includes(failure)) startCooldown(model, error, clock.now() - started);
        else if (model === wanted) throw error;
        log.warn({ err: error, failure, client: client.id, model }, 'a model could not answer');
        failures.set(model, error);
        request.onText?.('');
      }
    }
    // Prefer an error that can be retried, then one that shrinking the transcript can fix.
    const errors = [...failures.values()];
    const [soonest] = errors
      .filter(({ failure }) => failure === 'passing')
      .sort((a, b) => (a.details.retryAfterMs ?? 0) - (b.details.retryAfterMs ?? 0));
    throw soonest ?? errors.find(({ failure }) => failure === 'too_long') ?? failures.get(wanted);
  };
}
