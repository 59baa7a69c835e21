import PQueue from 'p-queue';
import { killGroup } from '../../core/subprocess/confine.ts';
import { askChild, forkScript } from '../../core/subprocess/fork.ts';
import { type Clock, MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import type { HtmlJob } from './html-child.ts';

const parsers = new PQueue({ concurrency: 2 });

async function parseInChild(job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> {
  if (signal.aborted) throw new UserError('It was stopped.');
  const child = forkScript(import.meta.url, 'html-child', {
    nodeOptions: ['--max-old-space-size=768'],
    confined: true,
  });
  try {
    return await withTimeout(clock, MINUTE, () => askChild<string>(child, job), signal);
  } catch {
    throw new UserError(signal.aborted ? 'It was stopped.' : 'The page is too complex to read. Try the browser.');
  } finally {
    killGroup(child);
  }
}

/** The page as Markdown, with its tables and absolute links. */
export const readableHtml = (job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> =>
  parsers.add(() => parseInChild(job, clock, signal));
