// Chromium's only way out. Every connection, for a page, a subresource, a redirect or a WebSocket, meets the guard here.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { UserError } from '../../base/errors.ts';
import { checkedLookup, type Guard, hostOf, portOf, webUrl } from '../web/addresses.ts';

export interface GuardProxy {
  port: number;
  close(): void;
}

export async function startProxy(guard: Guard): Promise<GuardProxy> {
  async function forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = webUrl(request.url ?? '');
    const lookup = await checkedLookup(url, guard);
    if (response.destroyed) return;
    const { 'proxy-connection': _, ...headers } = request.headers;
    const upstream = http.request(url, { method: request.method, headers, lookup, agent: false });
    response.on('close', () => upstream.destroy());
    upstream.on('error', () => response.destroy());
    request.pipe(upstream);
    const [answer] = (await once(upstream, 'response')) as [http.IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
    pipeline(answer, response, () => {});
  }

  async function tunnel(request: http.IncomingMessage, browser: Duplex, head: Buffer): Promise<void> {
    const url = webUrl(`https://${request.url}`);
    const lookup = await checkedLookup(url, guard);
    if (browser.destroyed) return;
    const upstream = net.connect({ host: hostOf(url), port: portOf(url), lookup });
    browser.on('close', () => upstream.destroy());
    await once(upstream, 'connect');
    browser.write('HTTP/1.1 200 OK\r\n\r\n');
    upstream.write(head);
    pipeline(browser, upstream, browser, () => {});
  }

  const sockets = new Set<net.Socket>();
  const server = http.createServer({ maxHeaderSize: 128 * 1024 }, (request, response) => {
    forward(request, response).catch((error: unknown) => {
      if (error instanceof UserError) response.writeHead(403, { 'content-type': 'text/plain' }).end(error.message);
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
