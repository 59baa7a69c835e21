// One message says how an evolution is going, and then how it ended. Call these inside a transaction.
import { action } from '../../../core/chat/button-action.ts';
import type { Client } from '../../../core/clients/client.ts';
import type { OutboxMessage } from '../../../core/store/common-schema.ts';
import { show, withdraw } from '../../../core/store/outbox.ts';
import { escapeMarkdown } from '../../../core/util/text.ts';
import { type Job, keepReport, saveJob } from './jobs.ts';
import { evolutionMessages } from './messages.ts';

export const messagesOf = ({ settings }: Client) => evolutionMessages[settings.language];

export const planOf = (client: Client, { name, training, heldOut, budgetUsd }: Job): string =>
  messagesOf(client).plan(escapeMarkdown(name), training, heldOut, budgetUsd);

export function progressOf(client: Client, job: Job): string {
  const words = messagesOf(client);
  const lines = [planOf(client, job), words.progress(job.tried, job.kept, job.usd), job.searched && words.scoring];
  return lines.filter(Boolean).join(' ');
}

function tell(client: Client, job: Job, post: OutboxMessage): void {
  saveJob(client, job);
  for (const place of job.places) {
    const key = `evolution:${job.id}:${place.channel}`;
    // It may have been opened to the client's own people since.
    if (client.settings.shared_channels.includes(place.channel)) withdraw(client, key);
    else show(client, key, place, post, job.ended ? 'final' : 'open');
  }
}

export function showProgress(client: Client, job: Job): void {
  const buttons = [{ label: messagesOf(client).stop, action: action('skill', client, `halt:${job.id}`) }];
  tell(client, job, { text: progressOf(client, job), buttons });
}

/** For any ending but `staged`, `text` says why. */
export function endJob(client: Client, job: Job, ended: NonNullable<Job['ended']>, text: string, notes: string[] = []) {
  const words = messagesOf(client);
  const headline = ended === 'staged' ? text : words.notStaged(escapeMarkdown(job.name), text);
  const report = [headline, ...notes, words.spent(job.tried, job.usd)].filter(Boolean).join('\n\n');
  keepReport(client, job, report);
  tell(client, { ...job, ended }, { text: report });
}
