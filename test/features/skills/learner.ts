import fs from 'node:fs';
import { createWorld } from '../../support/world.ts';
import { DOWN, json } from '../memory/aside.ts';

const JOBS = {
  judge: 'You guard a library',
  rewrite: 'Revise the skill',
  checkpoint: 'You help an assistant learn',
  procedure: 'This is an entry',
  pair: 'Compare two skills',
};

export const body = (step, more = {}) =>
  Object.entries({
    'When to use': 'Someone asks for the weekly report.',
    Inputs: 'One table and one week.',
    Steps: `1. ${step}`,
    Pitfalls: 'Weeks differ by country.',
    Verification: 'The totals match.',
    'Side effects': 'None.',
    ...more,
  })
    .map(([title, text]) => `## ${title}\n${text}\n`)
    .join('\n');
export const draft = (name, step) => ({ name, description: 'Use when asked for a weekly report.', body: body(step) });
export const skillFile = (name, step, header = '') =>
  `---\nname: ${name}\ndescription: Use when asked for a weekly report.\n${header}---\n\n${body(step)}`;
export const verdict = (kind, nearest = null, client_specific = false) => ({
  verdict: kind,
  nearest,
  reason: 'Why.',
  client_specific,
});

/** A world whose side models answer by job. Set `aside[job]` to an answer or a function; a job without one fails. */
export async function learner(t, options = {}) {
  const world = await createWorld(t, options);
  const aside: any = { asked: Object.fromEntries(Object.keys(JOBS).map((job) => [job, []])) };
  world.respondAside = (request) => {
    const job = Object.keys(JOBS).find((name) => JSON.stringify(request.system).includes(JOBS[name]));
    aside.asked[job]?.push(JSON.stringify(request.messages));
    return typeof aside[job] === 'function' ? aside[job]() : aside[job] ? json(aside[job]) : DOWN;
  };
  /** The names and text of every file under a folder of the home. */
  const under = (folder) =>
    world.home.exists(folder)
      ? fs
          .readdirSync(world.home.path(folder), { recursive: true })
          .map((file) => `${folder}/${file}`)
          .map((file) => (file.endsWith('.md') ? `${file}\n${world.home.read(file)}` : file))
          .join('\n')
      : '';
  const cards = () => world.slack.messages.filter(({ buttons }) => buttons?.some(({ label }) => label === 'Promote'));
  return { world, aside, under, cards };
}
