// A local proxy that checks the address of every Chromium connection: pages, subresources, redirects and WebSockets.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { portOf } from '../../core/network/no-proxy.ts';
import { openTunnel } from '../../core/network/tunnel.ts';
import { UserError } from '../../core/util/errors.ts';
import { checkedRoute, type Guard, hostOf, httpsFallback, type Route, requestOptions, webUrl } from '../web/index.ts';

const TLS_HANDSHAKE = 0x16;

async function connect(url: URL, route: Route): Promise<net.Socket> {
  if (route.proxy) return openTunnel(route.proxy, { host: route.address, port: portOf(url) });
  const socket = net.connect({ host: hostOf(url), port: portOf(url), lookup: route.lookup });
  await once(socket, 'connect');
  return socket.on('error', () => {});
}

/** Throws if the address check or the operator's proxy would refuse the URL. */
export async function checkReachable(url: URL, guard: Guard): Promise<void> {
  try {
    const route = await checkedRoute(url, guard);
    if (route.proxy) (await connect(url, route)).destroy();
  } catch (error) {
    const secure = httpsFallback(url, error);
    if (!secure) throw error;
    await checkReachable(secure, guard);
  }
}

export async function startProxy(guard: Guard): Promise<{ port: number; close(): void }> {
  async function forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = webUrl(request.url ?? '');
    const route = await checkedRoute(url, guard);
    if (response.destroyed) return;
    const { 'proxy-connection': _, ...headers } = request.headers;
    const upstream = http.request(url, { method: request.method, headers, ...requestOptions(url, route) });
    response.on('close', () => upstream.destroy());
    upstream.on('error', () => response.headersSent && response.destroy());
    request.pipe(upstream);
    const [answer] = (await once(upstream, 'response')) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
    pipeline(answer, response, () => {});
  }

  async function tunnel(request: http.IncomingMessage, browser: Duplex, head: Buffer): Promise<void> {
    const url = webUrl(`https://${request.url}`);
    const route = await checkedRoute(url, guard);
    if (head.length > 0) browser.unshift(head);
    browser.write('HTTP/1.1 200 OK\r\n\r\n');
    await once(browser, 'readable');
    const first: Buffer | null = browser.read();
    if (!first) return void browser.destroy();
    // A ws:// connection also uses CONNECT. It has no certificate check, so the rule for plain HTTP applies.
    const plain = first[0] !== TLS_HANDSHAKE && webUrl(`http://${request.url}`);
    const upstream = await connect(url, plain ? await checkedRoute(plain, guard) : route);
    upstream.write(first);
    pipeline(browser, upstream, browser, () => {});
  }

  const sockets = new Set<net.Socket>();
  const server = http.createServer({ maxHeaderSize: 128 * 1024 }, (request, response) => {
    forward(request, response).catch((error: unknown) => {
      const mayRedirect = request.method === 'GET' && URL.canParse(request.url ?? '');
      const secure = mayRedirect && httpsFallback(new URL(request.url ?? ''), error);
      if (response.headersSent) response.destroy();
      else if (secure) response.writeHead(307, { location: secure.href }).end();
      else if (error instanceof UserError) response.writeHead(403, { 'content-type': 'text/plain' }).end(error.message);
      else response.destroy();
    });
  });
  server.on('connect', (request, browser, head) => {
    tunnel(request, browser, head).catch(() => browser.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  });
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
