import type Anthropic from '@anthropic-ai/sdk';
import { bounded } from '../base/bounded.ts';
import { type Clock, MINUTE } from '../base/clock.ts';
import { type Account, connect, toModelError } from './anthropic-client.ts';
import { toAnswer, toParams, usageOf, visibleText } from './anthropic-messages.ts';
import { LARGEST_ANSWER_MB } from './failures.ts';
import { type Model, ModelError, type Usage } from './model.ts';

export const STALL_MS = 2 * MINUTE;
const BYTES_PER_TOKEN = 4;

/** Aborts once the service has sent nothing for a while. It watches bytes, because the SDK hides the pings. */
function watchdog(clock: Clock) {
  const stalled = new AbortController();
  let cancel: (() => void) | undefined;
  let stopped = false;
  const restart = () => {
    cancel?.();
    if (!stopped) cancel = clock.after(STALL_MS, () => stalled.abort());
  };
  const watchedFetch: typeof fetch = async (url, init) => {
    restart();
    return bounded(await fetch(url, init), LARGEST_ANSWER_MB, restart);
  };
  const stop = () => {
    stopped = true;
    cancel?.();
  };
  return { signal: stalled.signal, fetch: watchedFetch, stop };
}

function bytesIn(delta: Anthropic.RawContentBlockDelta): number {
  if (delta.type === 'text_delta') return Buffer.byteLength(delta.text);
  if (delta.type === 'thinking_delta') return Buffer.byteLength(delta.thinking);
  return delta.type === 'input_json_delta' ? Buffer.byteLength(delta.partial_json) : 0;
}

/** The service counts output only at the end, so for a call that broke off it is estimated from what arrived. */
function usageSoFar(partial: Anthropic.Message, bytes: number): Usage {
  const usage = usageOf(partial);
  return partial.stop_reason ? usage : { ...usage, output: Math.max(usage.output, Math.ceil(bytes / BYTES_PER_TOKEN)) };
}

export function anthropicModel({ clock, ...account }: Account & { clock: Clock }): Model {
  return async (request) => {
    const params = toParams(request);
    const dog = watchdog(clock);
    // Not AbortSignal.any, which on Node 20 can lose a signal to the garbage collector.
    const call = new AbortController();
    const abort = () => call.abort();
    dog.signal.addEventListener('abort', abort);
    request.signal?.addEventListener('abort', abort);
    let partial: Anthropic.Message | undefined;
    let bytes = 0;
    try {
      const client = await connect(account, dog.fetch);
      request.signal?.throwIfAborted();
      const stream = client.messages.stream(params, { signal: call.signal });
      let whole = false;
      stream.on('streamEvent', (event, snapshot) => {
        partial = snapshot;
        if (event.type === 'message_stop') whole = true;
        if (event.type !== 'content_block_delta') return;
        bytes += bytesIn(event.delta);
        const text = event.delta.type === 'text_delta' && visibleText(snapshot);
        if (text) request.onText?.(text);
      });
      await stream.done();
      if (!whole || !partial?.stop_reason) throw new Error('The answer ended before it was complete.');
      return toAnswer(partial);
    } catch (error) {
      const usage = partial && usageSoFar(partial, bytes);
      if (request.signal?.aborted) throw new ModelError('aborted', 'The call was stopped.', { usage });
      if (dog.signal.aborted) {
        throw new ModelError('passing', `The model sent nothing for ${STALL_MS / MINUTE} minutes.`, { usage });
      }
      throw toModelError(error, account, clock.now(), usage);
    } finally {
      dog.stop();
      request.signal?.removeEventListener('abort', abort);
    }
  };
}
