import { dueTimers } from '../../../src/core/store/timers.ts';
import { MINUTE } from '../../../src/core/util/clock.ts';
import { until } from '../../support/wait.ts';

const JOBS = {
  review: 'You keep the memory',
  summary: 'Summarise this part',
  tidy: 'You tidy',
  checkpoint: 'You help an assistant learn',
};

export const DOWN = { status: 400, message: 'down' };
export const json = (value) => ({ text: `Here it is:\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` });

/** Scripts the helper model by job: set `review`, `summary`, `tidy` or `checkpoint` to a step. `asked` has each job's inputs. */
export function scriptHelper(world) {
  const helper: any = {
    review: json({ summary: 'They talked.' }),
    summary: json({ summary: 'The gist.' }),
    tidy: json({ merge: [], supersede: [], expire: [], file: [] }),
    checkpoint: json({ done: 'Work.', worked: 'All.', failed: 'Nothing.', has_facts: false }),
    asked: { review: [], summary: [], tidy: [], checkpoint: [] },
  };
  world.respondAside = (body) => {
    const job = Object.keys(JOBS).find((name) => JSON.stringify(body.system).includes(JOBS[name]));
    helper.asked[job].push(JSON.stringify(body.messages));
    return typeof helper[job] === 'function' ? helper[job]() : helper[job];
  };
  return helper;
}

/** Lets time pass, by default enough for a review, and waits for the timers that fall due. */
export async function pass(world, ms = 31 * MINUTE) {
  world.clock.advance(ms);
  await until('the timers to finish', () => dueTimers(world.client(), world.clock.now()).length === 0);
}

export const timersOf = (world) => dueTimers(world.client(), Number.MAX_SAFE_INTEGER).map(({ key }) => key);
