import PQueue from 'p-queue';
import { killGroup } from '../../core/subprocess/confine.ts';
import { forkParser } from '../../core/subprocess/fork-parser.ts';
import { type Clock, MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import type { HtmlJob } from './html-child.ts';

const parsers = new PQueue({ concurrency: 2 });

function parseAside(job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> {
  if (signal.aborted) throw new UserError('It was stopped.');
  const child = forkParser(import.meta.url, 'html-child', ['--max-old-space-size=768']);
  const kill = () => killGroup(child);
  signal.addEventListener('abort', kill);
  const cancel = clock.after(MINUTE, kill);
  return new Promise<string>((resolve, reject) => {
    const fail = () =>
      reject(new UserError(signal.aborted ? 'It was stopped.' : 'The page is too complex to read. Try the browser.'));
    child.on('message', resolve).on('error', fail).on('close', fail).send(job);
  }).finally(() => {
    cancel();
    signal.removeEventListener('abort', kill);
    kill();
  });
}

/** The page as Markdown, with its tables and absolute links. */
export const readableHtml = (job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> =>
  parsers.add(async () => parseAside(job, clock, signal));
