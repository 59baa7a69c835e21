import type { Feature } from '../../core/feature.ts';
import type { HttpHost, Route } from '../../core/http/route.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { requireGitHubReaders } from '../github/index.ts';
import { type ScheduleSource, type Sources, startRun } from '../schedules/index.ts';
import { webhookMessages } from './messages.ts';
import type { WebhookReceiver } from './receiver.ts';
import { deleteSecret, revealSecret } from './secrets.ts';
import { webhookTool } from './tool.ts';

declare module '../schedules/tables.ts' {
  interface Sources {
    webhook: {
      kind: 'webhook';
      sender: 'github' | 'generic';
      /** Empty for every event. */
      events: string[];
      /** Each dotted field of the payload must have one of its values. */
      match: Record<string, string[]>;
    };
  }
}

const webhookSource: ScheduleSource<Sources['webhook']> = {
  kind: 'webhook',
  eventDriven: true,
  check(client, { sender }, plan) {
    if (sender === 'github') requireGitHubReaders(client, plan);
  },
  describe({ settings }, { sender, events, match }) {
    const messages = webhookMessages[settings.language];
    const fields = Object.entries(match).map(([field, values]) => `${field} = ${values.join(' / ')}`);
    return [
      messages.filter(messages.sender[sender], escapeMarkdown(events.join(', ')), escapeMarkdown(fields.join('; '))),
      messages.input,
    ];
  },
  async start({ client }, _, firing) {
    const { material } = firing;
    return () => startRun(client, firing, material === null ? undefined : { text: material, source: 'a webhook' });
  },
  secret: revealSecret,
  cleanUp: deleteSecret,
};

/** One for each running bot, since it counts deliveries for the rate limit. */
const receivers = new WeakMap<HttpHost, WebhookReceiver>();

const webhookRoute: Route = {
  path: '/hooks/*',
  method: 'POST',
  async handle(request, host) {
    const { WebhookReceiver } = await import('./receiver.ts');
    const receiver = receivers.get(host) ?? new WebhookReceiver(host.app, host.forward);
    receivers.set(host, receiver);
    return receiver.receive(request);
  },
};

export const webhooksFeature: Feature = {
  name: 'webhooks',
  data: 'none',
  tools: [webhookTool],
  scheduleSources: [webhookSource],
  routes: [webhookRoute],
};
