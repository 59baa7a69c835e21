import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Webhook } from '../chat/platform.ts';
import { codeOf, UserError } from '../util/errors.ts';
import type { Health } from '../util/health.ts';
import type { Log } from '../util/log.ts';

const MAX_BODY = 2 ** 21;

export interface Routes {
  webhooks: Webhook[];
  /** Answers everything under /hooks/. */
  hook(path: string, delivery: Parameters<Webhook['handle']>[0]): Promise<Response>;
  health(): Record<string, Health>;
  metrics(authorization: string | undefined): Promise<Response>;
}

interface Options {
  host: string;
  port: number;
  /** Absent in a server that was started for the dashboard alone. */
  routes?: Routes;
  dashboard(request: {
    method: string;
    url: string;
    headers: http.IncomingHttpHeaders;
    body: Buffer;
  }): Promise<Response>;
  log: Log;
}

export interface Listener {
  port: number;
  close(): void;
}

export type Response = Awaited<ReturnType<Webhook['handle']>> & { headers?: Record<string, string> };

/** Undefined as soon as it is known to be too large. */
async function readBody(request: http.IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BODY) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The rest is discarded until the request's time is up. Closing now could cost the sender this answer. */
function tooLarge(request: http.IncomingMessage): Response {
  request.resume();
  return { status: 413, body: `The body is larger than ${MAX_BODY / 2 ** 20} MB.` };
}

async function respond({ routes, dashboard }: Options, request: http.IncomingMessage): Promise<Response> {
  const { method = '', url = '', headers } = request;
  const [path = ''] = url.split('?');
  if (path === '/dashboard' || path.startsWith('/dashboard/')) {
    const body = await readBody(request);
    return body ? dashboard({ method, url, headers, body }) : tooLarge(request);
  }
  if (!routes) return { status: 404 };
  const { webhooks, hook, health, metrics } = routes;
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
  if (!body) return tooLarge(request);
  const delivery = { headers: request.headers, body };
  return webhook ? webhook.handle(delivery) : hook(path, delivery);
}

/** Serves the dashboard, /healthz, /metrics, and the platforms' and clients' webhooks. */
export async function serveHttp(options: Options): Promise<Listener> {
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
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
