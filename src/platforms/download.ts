import { FileProblem } from '../core/chat/file-problem.ts';
import { type Clock, MINUTE } from '../core/util/clock.ts';
import { proxyErrorIn } from '../core/util/errors.ts';
import { MB } from '../core/util/files.ts';
import { deadline } from '../core/util/timeout.ts';

export interface Download {
  url: string | URL;
  headers?: Record<string, string>;
  limitMb: number;
}

/** Follows no redirects. Errors never include the URL, which may contain a token. */
export async function fetchFile({ url, headers, limitMb }: Download, clock: Clock, signal: AbortSignal) {
  const limit = deadline(clock, 5 * MINUTE, signal);
  try {
    const response = await fetch(url, { headers, redirect: 'manual', signal: limit.signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > limitMb * MB) throw new FileProblem({ limitMb });
      chunks.push(chunk);
    }
    return { status: response.status, headers: response.headers, bytes: Buffer.concat(chunks) };
  } catch (error) {
    throw error instanceof FileProblem ? error : (proxyErrorIn(error) ?? new FileProblem('unreachable'));
  } finally {
    limit.cancel();
  }
}
