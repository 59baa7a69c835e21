import type { HttpHost, Route } from '../../core/http/route.ts';
import type { Hooks } from './receiver.ts';

/** One for each running bot, since it counts deliveries for the rate limit. */
const receivers = new WeakMap<HttpHost, Hooks>();

export const hooksRoute: Route = {
  path: '/hooks/*',
  method: 'POST',
  async handle(request, host) {
    const { Hooks } = await import('./receiver.ts');
    const receiver = receivers.get(host) ?? new Hooks(host.app, host.forward);
    receivers.set(host, receiver);
    return receiver.receive(request);
  },
};
