import http from 'node:http';
import { codeOf, UserError } from '../base/errors.ts';
import type { Health } from '../base/health.ts';
import type { Log } from '../base/log.ts';
import type { Webhook } from '../channels/channel.ts';

const LARGEST_BODY = 2 ** 21;

interface Options {
  host: string;
  port: number;
  webhooks: Webhook[];
  /** Answers everything under /hooks/. */
  hook(path: string, delivery: Parameters<Webhook['handle']>[0]): Promise<Response>;
  health(): Record<string, Health>;
  metrics(authorization: string | undefined): Promise<Response>;
  log: Log;
}

export type Response = Awaited<ReturnType<Webhook['handle']>> & { headers?: Record<string, string> };

/** Undefined as soon as it is known to be too large. */
async function readBody(request: http.IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > LARGEST_BODY) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BODY) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function respond({ webhooks, hook, health, metrics }: Options, request: http.IncomingMessage): Promise<Response> {
  const [path = ''] = (request.url ?? '').split('?');
  if (path === '/healthz') {
    const parts = health();
    const ok = Object.values(parts).every((part) => part.ok);
    return { status: ok ? 200 : 503, body: JSON.stringify({ ok, ...parts }), contentType: 'application/json' };
  }
  if (path === '/metrics') return metrics(request.headers.authorization);
  const webhook = webhooks.find((one) => one.path === path);
  if (!webhook && !path.startsWith('/hooks/')) return { status: 404 };
  if (request.method !== 'POST') return { status: 405 };
  const body = await readBody(request);
  if (!body) {
    // The rest is discarded until the request's time is up. Closing now could cost the sender this answer.
    request.resume();
    return { status: 413 };
  }
  const delivery = { headers: request.headers, body };
  return webhook ? webhook.handle(delivery) : hook(path, delivery);
}

/** Serves /healthz and the platforms' and clients' webhooks. Returns a function that stops it. */
export async function serveHttp(options: Options): Promise<() => void> {
  const { host, port, log } = options;
  const server = http.createServer({ requestTimeout: 30_000, headersTimeout: 15_000 }, async (request, response) => {
    const { status, body, contentType, headers } = await respond(options, request).catch((error: unknown): Response => {
      log.error({ err: error }, 'an HTTP request failed');
      return { status: 500 };
    });
    response.writeHead(status, {
      'content-type': contentType ?? 'text/plain; charset=utf-8',
      'cache-control': 'no-store',
      ...headers,
    });
    response.end(body);
  });
  await new Promise<void>((resolve, reject) => {
    server.once('error', (error) =>
      reject(
        new UserError(`Cannot listen on ${host}:${port} (${codeOf(error)}). Change STEWARD_PORT or STEWARD_HOST.`),
      ),
    );
    server.listen(port, host, resolve);
  });
  return () => {
    server.close();
    server.closeAllConnections();
  };
}
