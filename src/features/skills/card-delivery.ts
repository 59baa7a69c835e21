// The shared library's cards wait in the install's outbox, where no client's own check of a place applies.
import { eq } from 'drizzle-orm';
import type { App } from '../../core/clients/app.ts';
import { isOperator, roleIn } from '../../core/clients/roles.ts';
import type { OutboxRow } from '../../core/store/outbox.ts';
import { skillCandidates } from './tables.ts';
import { mayShow } from './visibility.ts';

/** Whether a row of the install's outbox is a candidate's card or attachment, in a place that may no longer see it. */
export function isMisplacedCard(app: App, { key, topic, channel }: OutboxRow): boolean {
  const { install, library, settings } = app;
  const id = topic ?? key.split(':')[0] ?? '';
  const candidate = install.db.select().from(skillCandidates).where(eq(skillCandidates.id, id)).get();
  const { operators, review_channel } = settings.install;
  if (!candidate || isOperator({ operators }, channel)) return false;
  if (channel === review_channel) return false;
  return ![...settings.clients.values()].some((one) => {
    const client = { id: one.id, settings: one, operators };
    const isTeams =
      one.channels.includes(channel) ||
      one.review_channel === channel ||
      (roleIn(client, channel) ?? 'guest') !== 'guest';
    return isTeams && mayShow({ client, channel, byOperator: true }, library, candidate);
  });
}
