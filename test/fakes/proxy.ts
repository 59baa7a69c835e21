// A CONNECT and SOCKS5 proxy on one port, as Clash has. It leads only to the loopback ports that a test gives it.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';

/** git sends its login only after this. */
const CHALLENGE = 'Proxy-Authenticate: Basic realm="proxy"\r\nConnection: close\r\nContent-Length: 0';

/** `routes` maps each `host:port` that it serves to a port. With `certificate`, the proxy itself speaks TLS. */
export async function startProxy(t, routes: Record<string, number> = {}, { login = '', certificate = undefined } = {}) {
  const sockets = new Set<net.Socket>();
  const fake = {
    routes,
    /** The target of each tunnel that it was asked for. */
    asked: [] as string[],
    /** All that clients sent through the tunnels. */
    sent: '',
    /** Accepts a tunnel that it has no route for, and then hangs up. */
    acceptsAll: false,
    host: '',
    url: '',
    /** Lets these loopback URLs be reached by their own address. */
    allow(...urls: string[]) {
      for (const { host, port } of urls.map((url) => new URL(url))) fake.routes[host] = Number(port);
    },
    dropTunnels() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const next = async (socket): Promise<Buffer> => (await once(socket, 'data'))[0];

  function join(socket, target: string, accepted: string | Buffer, refused: string | Buffer) {
    fake.asked.push(target);
    const port = fake.routes[target];
    if (!port)
      return fake.acceptsAll ? socket.once('data', () => socket.destroy()).write(accepted) : socket.end(refused);
    const onward = net.connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('close', () => onward.destroy()).on('data', (data) => (fake.sent += data));
    socket.write(accepted);
    socket.pipe(onward).pipe(socket);
  }

  async function socks(socket) {
    socket.write(Buffer.from([5, login ? 2 : 0]));
    if (login) {
      const given = await next(socket);
      const [user, password] = [given.subarray(2, 2 + given[1]), given.subarray(3 + given[1])];
      if (`${user}:${password}` !== login) return socket.end(Buffer.from([1, 1]));
      socket.write(Buffer.from([1, 0]));
    }
    const request = await next(socket);
    const host = request[3] === 3 ? request.subarray(5, -2) : request.subarray(4, -2).join('.');
    const reply = (code) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    join(socket, `${host}:${request.readUInt16BE(request.length - 2)}`, reply(0), reply(2));
  }

  async function serve(socket) {
    const first = await next(socket);
    if (first[0] === 5) return socks(socket);
    const target = /^CONNECT (\S+) /.exec(String(first))?.[1];
    const given = Buffer.from(/proxy-authorization: Basic (\S+)/i.exec(String(first))?.[1] ?? '', 'base64');
    const status = (line) => `HTTP/1.1 ${line}\r\n\r\n`;
    if (!target) return socket.end(status('405 Method Not Allowed'));
    if (String(given) !== login) return socket.end(status(`407 Proxy Authentication Required\r\n${CHALLENGE}`));
    join(socket, target, status('200 Connection established'), status('403 Forbidden'));
  }

  const accept = (socket) => {
    sockets.add(socket.on('error', () => {}));
    serve(socket).catch(() => {});
  };
  const server = certificate ? tls.createServer(certificate, accept) : net.createServer(accept);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.host = `127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  fake.url = `http://${fake.host}`;
  t.after(() => {
    server.close();
    fake.dropTunnels();
  });
  return fake;
}
