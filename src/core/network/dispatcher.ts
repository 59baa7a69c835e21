// undici is slow to load, so only a process that has a proxy, or Slack's socket, imports this file.
import type { Socket } from 'node:net';
import { Agent, buildConnector, type Dispatcher, setGlobalDispatcher } from 'undici';
import { proxyFor } from './proxies.ts';
import { connectThrough } from './tunnel.ts';

/** Sends each connection through its proxy, or directly. `observe` is called with each attempt's result. */
export function createDispatcher(observe?: (error: Error | null, socket: Socket | null) => void): Dispatcher {
  const direct = buildConnector({});
  return new Agent({
    connect(options, callback) {
      const done: buildConnector.Callback = (...result) => {
        observe?.(result[0], result[1]);
        callback(...result);
      };
      const url = new URL(`${options.protocol}//${options.host}`);
      const proxy = proxyFor(url);
      if (!proxy) return direct(options, done);
      connectThrough(proxy, url).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      );
    },
  });
}

/** Node's own `fetch`, and so every SDK that is built on it, uses undici's global dispatcher. */
export const proxyGlobalFetch = (): void => setGlobalDispatcher(createDispatcher());
