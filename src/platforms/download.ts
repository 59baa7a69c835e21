import { FileProblem } from '../core/chat/file-problem.ts';
import { isTooLarge, limitResponseSize } from '../core/util/byte-limit.ts';
import { type Clock, MINUTE } from '../core/util/clock.ts';
import { proxyErrorIn } from '../core/util/errors.ts';
import { deadline } from '../core/util/timeout.ts';

interface Download {
  url: string | URL;
  headers?: Record<string, string>;
  limitMb: number;
}

/** Follows no redirects. Errors never include the URL, which may contain a token. */
export async function fetchFile({ url, headers, limitMb }: Download, clock: Clock, signal: AbortSignal) {
  const limit = deadline(clock, 5 * MINUTE, signal);
  try {
    const response = limitResponseSize(
      await fetch(url, { headers, redirect: 'manual', signal: limit.signal }),
      limitMb,
    );
    return { status: response.status, headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    throw proxyErrorIn(error) ?? new FileProblem(isTooLarge(error) ? { limitMb } : 'unreachable');
  } finally {
    limit.cancel();
  }
}
