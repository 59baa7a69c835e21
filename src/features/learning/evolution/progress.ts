// One message says how an evolution is going, and then how it ended. Call these inside a transaction.
import { action } from '../../../core/chat/button-action.ts';
import type { Client } from '../../../core/clients/client.ts';
import type { Post } from '../../../core/store/common-schema.ts';
import { show, withdraw } from '../../../core/store/outbox.ts';
import { literal } from '../../../core/util/text.ts';
import { type Job, keepReport, saveJob } from './jobs.ts';
import { evolutionWording } from './messages.ts';

export const wordsOf = ({ settings }: Client) => evolutionWording[settings.language];

export const planOf = (client: Client, { name, training, heldOut, budgetUsd }: Job): string =>
  wordsOf(client).plan(literal(name), training, heldOut, budgetUsd);

export function progressOf(client: Client, job: Job): string {
  const words = wordsOf(client);
  const lines = [planOf(client, job), words.progress(job.tried, job.kept, job.usd), job.searched && words.scoring];
  return lines.filter(Boolean).join(' ');
}

function tell(client: Client, job: Job, post: Post): void {
  saveJob(client, job);
  for (const place of job.places) {
    const key = `evolution:${job.id}:${place.channel}`;
    // It may have been opened to the client's own people since.
    if (client.settings.shared_channels.includes(place.channel)) withdraw(client, key);
    else show(client, key, place, post, job.ended ? 'final' : 'open');
  }
}

export function showProgress(client: Client, job: Job): void {
  const buttons = [{ label: wordsOf(client).stop, action: action('skill', client, `halt:${job.id}`) }];
  tell(client, job, { text: progressOf(client, job), buttons });
}

/** For any ending but `staged`, `text` says why. */
export function endJob(client: Client, job: Job, ended: NonNullable<Job['ended']>, text: string, notes: string[] = []) {
  const words = wordsOf(client);
  const headline = ended === 'staged' ? text : words.notStaged(literal(job.name), text);
  const report = [headline, ...notes, words.spent(job.tried, job.usd)].filter(Boolean).join('\n\n');
  keepReport(client, job, report);
  tell(client, { ...job, ended }, { text: report });
}
