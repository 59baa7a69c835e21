// Telegram's Bot API. Every call has a timeout and aborts when the adapter stops. Errors never include the token.

import { Api, type ApiClientOptions, GrammyError, HttpError, type RawApi } from 'grammy';
import { SendError, type SendFailure } from '../../core/chat/platform.ts';
import { proxyFor } from '../../core/network/proxies.ts';
import { type Clock, SECOND } from '../../core/util/clock.ts';
import { codeOf, messageOf, proxyErrorIn } from '../../core/util/errors.ts';
import { deadline } from '../../core/util/timeout.ts';

export interface TelegramOptions {
  token: string;
  apiRoot?: string;
  /** The full public URL that reaches `/telegram/webhook`. Without it the adapter polls. */
  webhookUrl?: string;
  webhookSecret?: string;
}

type Method = keyof RawApi;
type Result<Name extends Method> = Awaited<ReturnType<RawApi[Name]>>;

const NOTHING_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$|CERT|UNABLE_TO_VERIFY/;
const GONE = /message (?:to \w+ )?not found|MESSAGE_ID_INVALID|message can't be edited/i;

export class TelegramError extends SendError {
  constructor(
    failure: SendFailure,
    message: string,
    /** Telegram's answer, if there was one. */
    readonly answer?: { status: number; retryAfter?: number; movedTo?: number },
  ) {
    super(failure, message, answer?.retryAfter === undefined ? undefined : answer.retryAfter * SECOND);
    this.barred = answer?.status === 403;
  }
}

export const hasStatus = (error: unknown, status: number, description = /./): boolean =>
  error instanceof TelegramError && error.answer?.status === status && description.test(error.message);

export const isBadToken = (error: unknown): boolean => hasStatus(error, 401) || hasStatus(error, 404);

/** grammY's HTTP client has no proxy support, and Node's `fetch` rejects grammY's polyfilled signal. */
function proxiedFetch(url: string, init: RequestInit): Promise<Response> {
  const request = new AbortController();
  init.signal?.addEventListener('abort', () => request.abort());
  return fetch(url, { ...init, signal: request.signal });
}

export class TelegramApi {
  /** The URL that file paths are relative to. It contains the token. */
  readonly fileRoot: string;
  private readonly raw: RawApi;
  private stopping = new AbortController();

  constructor(
    { token, apiRoot }: TelegramOptions,
    private readonly clock: Clock,
  ) {
    const root = apiRoot?.replace(/\/+$/, '') || 'https://api.telegram.org';
    this.fileRoot = `${root}/file/bot${token.trim()}`;
    this.raw = new Api(token.trim(), {
      apiRoot: root,
      fetch: proxyFor(root) && (proxiedFetch as unknown as ApiClientOptions['fetch']),
    }).raw;
  }

  /** Leave out `payload` for a method that has no parameters. Fails with a `TelegramError`. */
  async call<Name extends Method>(
    method: Name,
    payload?: Parameters<RawApi[Name]>[0],
    timeoutMs = 15 * SECOND,
  ): Promise<Result<Name>> {
    if (this.stopping.signal.aborted) throw new TelegramError('later', 'the Telegram adapter has stopped');
    const { signal, cancel } = deadline(this.clock, timeoutMs, this.stopping.signal);
    try {
      // grammY types its signal after a polyfill, but takes Node's at run time.
      const request = this.raw[method] as (...args: unknown[]) => Promise<Result<Name>>;
      return await (payload ? request(payload, signal) : request(signal));
    } catch (error) {
      throw signal.aborted ? new TelegramError('unknown', 'Telegram did not answer') : classify(error);
    } finally {
      cancel();
    }
  }

  open(): void {
    if (this.stopping.signal.aborted) this.stopping = new AbortController();
  }

  close(): void {
    this.stopping.abort();
  }
}

function classify(error: unknown): TelegramError {
  if (error instanceof GrammyError) {
    const { error_code: status, description, parameters } = error;
    const answer = { status, retryAfter: parameters.retry_after, movedTo: parameters.migrate_to_chat_id };
    return new TelegramError(failureOf(status, description), `Telegram answered ${status}: ${description}`, answer);
  }
  if (!(error instanceof HttpError)) return new TelegramError('refused', messageOf(error));
  const proxyError = proxyErrorIn(error.error);
  if (proxyError) return new TelegramError('later', `Telegram could not be reached (${proxyError.message})`);
  // The cause's message holds the URL, and so the token: only its code is kept.
  const cause = error.error instanceof Error ? error.error.cause : undefined;
  const code = codeOf(error.error) ?? codeOf(cause) ?? 'no readable answer';
  return new TelegramError(NOTHING_SENT.test(code) ? 'later' : 'unknown', `Telegram could not be reached (${code})`);
}

function failureOf(status: number, description: string): SendFailure {
  // Retry on a wrong token too, so that pending replies are sent once the operator has fixed it.
  if (status === 429 || status === 401 || status === 404) return 'later';
  // A 5xx may come after the message was accepted.
  if (!(status < 500)) return 'unknown';
  return GONE.test(description) ? 'gone' : 'refused';
}
