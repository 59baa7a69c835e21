import { escapeMarkdown } from '../../core/util/text.ts';
import { requireGitHubReaders } from '../github/index.ts';
import { type ScheduleSource, type Sources, startRun } from '../schedules/index.ts';
import { webhookMessages } from './messages.ts';
import { forgetSecret, revealSecret } from './secrets.ts';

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

export const webhookSource: ScheduleSource<Sources['webhook']> = {
  kind: 'webhook',
  onEvents: true,
  check(client, { sender }, plan) {
    if (sender === 'github') requireGitHubReaders(client, plan);
  },
  describe({ settings }, { sender, events, match }) {
    const words = webhookMessages[settings.language];
    const fields = Object.entries(match).map(([field, values]) => `${field} = ${values.join(' / ')}`);
    return [
      words.filter(words.sender[sender], escapeMarkdown(events.join(', ')), escapeMarkdown(fields.join('; '))),
      words.input,
    ];
  },
  async start({ client }, _, firing) {
    const { material } = firing;
    return () => startRun(client, firing, material === null ? undefined : { text: material, source: 'a webhook' });
  },
  secret: revealSecret,
  cleanUp: forgetSecret,
};
