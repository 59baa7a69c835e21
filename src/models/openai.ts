import { type Clock, MINUTE } from '../base/clock.ts';
import { type Answer, type Model, ModelError, type ModelRequest } from './model.ts';
import { AnswerReader } from './openai-answer.ts';
import { connect, type Endpoint, toModelError } from './openai-client.ts';
import { imagesIn, toParams } from './openai-messages.ts';

/** Long, because a local server is silent while it loads a model and reads the prompt. */
export const STALL_MS = 4 * MINUTE;

/** Any server that speaks OpenAI's chat completions. */
export function openAiModel({ clock, ...endpoint }: Endpoint & { clock: Clock }): Model {
  async function ask(request: ModelRequest, sees: boolean): Promise<Answer> {
    const reader = new AnswerReader(request);
    const call = new AbortController();
    const abort = () => call.abort();
    request.signal?.addEventListener('abort', abort);
    // It watches chunks and not bytes: an overloaded service sends keep-alive comments for as long as it is let.
    let cancelWatchdog = clock.after(STALL_MS, abort);
    try {
      const client = await connect(endpoint);
      request.signal?.throwIfAborted();
      const params = toParams(request, endpoint.url, sees);
      let shown = '';
      for await (const chunk of await client.chat.completions.create(params, { signal: call.signal })) {
        cancelWatchdog();
        cancelWatchdog = clock.after(STALL_MS, abort);
        reader.add(chunk);
        if (reader.text === shown) continue;
        shown = reader.text;
        request.onText?.(shown);
      }
      // The SDK ends an aborted stream as if it were whole.
      request.signal?.throwIfAborted();
      return reader.answer();
    } catch (error) {
      const usage = reader.usageSoFar();
      if (request.signal?.aborted) throw new ModelError('aborted', 'The call was stopped.', { usage });
      if (call.signal.aborted) {
        throw new ModelError('passing', `The model sent nothing for ${STALL_MS / MINUTE} minutes.`, { usage });
      }
      throw toModelError(error, endpoint, clock.now(), usage);
    } finally {
      cancelWatchdog();
      request.signal?.removeEventListener('abort', abort);
    }
  }

  // Otherwise one picture would end a conversation with a model that reads only text.
  return (request) =>
    ask(request, true).catch((error: ModelError) => {
      const overImages = !error.details.usage && /image|vision|multi-?modal/i.test(error.message);
      if (overImages && imagesIn(request.messages).length) return ask(request, false);
      throw error;
    });
}
