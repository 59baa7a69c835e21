import type { Owner } from '../../../core/cli/request.ts';
import type { ClientContext } from '../../../core/tools/tool.ts';
import { evolve } from '../evolution/evolve.ts';
import { getJob, isRunning, type Job, reportOf } from '../evolution/jobs.ts';
import { messagesOf, progressOf } from '../evolution/progress.ts';

/** How an evolution stands. `alone`, with no bot to fire its timer, it is run to its end first. */
export async function followEvolution(
  context: ClientContext,
  id: string,
  alone: Owner['alone'],
): Promise<Pick<Job, 'ended'> & { text: string }> {
  const { client } = context;
  const before = getJob(client, id);
  if (isRunning(client, before)) {
    if (!alone) return { text: progressOf(client, before) };
    alone.showProgress(progressOf(client, before));
    await evolve(context, id, undefined, alone.showProgress);
  }
  const job = getJob(client, id);
  return { ended: job?.ended ?? 'stopped', text: job?.ended ? reportOf(client, job) : messagesOf(client).stopped };
}
