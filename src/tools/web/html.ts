import { fork } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import PQueue from 'p-queue';
import { type Clock, MINUTE } from '../../base/clock.ts';
import { UserError } from '../../base/errors.ts';
import type { HtmlJob } from './html-child.ts';

const here = fileURLToPath(import.meta.url);
const parsers = new PQueue({ concurrency: 2 });

function parseAside(job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> {
  if (signal.aborted) throw new UserError('It was stopped.');
  const extension = path.extname(here);
  const child = fork(path.join(path.dirname(here), `html-child${extension}`), {
    // Source files need the loader that this process was started with.
    execArgv: [...(extension === '.ts' ? process.execArgv : []), '--max-old-space-size=768'],
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    killSignal: 'SIGKILL',
    signal,
  });
  const kill = () => child.kill('SIGKILL');
  const cancel = clock.after(MINUTE, kill);
  return new Promise<string>((resolve, reject) => {
    const fail = () =>
      reject(new UserError(signal.aborted ? 'It was stopped.' : 'The page is too complex to read. Try the browser.'));
    child.on('message', resolve).on('error', fail).on('close', fail).send(job);
  }).finally(() => {
    cancel();
    kill();
  });
}

/** The page as Markdown, with its tables and absolute links. */
export const readableHtml = (job: HtmlJob, clock: Clock, signal: AbortSignal): Promise<string> =>
  parsers.add(async () => parseAside(job, clock, signal));
