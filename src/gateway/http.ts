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
  health(): Record<string, Health>;
  log: Log;
}

type Response = Awaited<ReturnType<Webhook['handle']>>;

async function respond({ webhooks, health }: Options, request: http.IncomingMessage): Promise<Response> {
  const [path] = (request.url ?? '').split('?');
  if (path === '/healthz') {
    const parts = health();
    const ok = Object.values(parts).every((part) => part.ok);
    return { status: ok ? 200 : 503, body: JSON.stringify({ ok, ...parts }), contentType: 'application/json' };
  }
  const webhook = webhooks.find((one) => one.path === path);
  if (!webhook) return { status: 404 };
  if (request.method !== 'POST') return { status: 405 };
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= LARGEST_BODY) chunks.push(chunk);
  }
  return size > LARGEST_BODY
    ? { status: 413 }
    : webhook.handle({ headers: request.headers, body: Buffer.concat(chunks) });
}

/** Serves /healthz and the platforms' webhooks. Returns a function that stops it. */
export async function serveHttp(options: Options): Promise<() => void> {
  const { host, port, log } = options;
  const server = http.createServer({ requestTimeout: 30_000, headersTimeout: 15_000 }, async (request, response) => {
    const { status, body, contentType } = await respond(options, request).catch((error: unknown): Response => {
      log.error({ err: error }, 'an HTTP request failed');
      return { status: 500 };
    });
    response.writeHead(status, {
      'content-type': contentType ?? 'text/plain; charset=utf-8',
      'cache-control': 'no-store',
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
