// Usage: npm run bench:learning -- [CAP_USD]. The method is in docs/benchmarks.md.

import { startBot } from '../src/cli/bot.ts';
import { prepareHome } from '../src/core/clients/home.ts';
import { runs, usage } from '../src/core/store/client-schema.ts';
import { systemClock } from '../src/core/util/clock.ts';
import { createLog } from '../src/core/util/log.ts';
import { openCandidates } from '../src/features/skills/staging.ts';
import { plainToolbox } from '../test/support/features.ts';
import { scratch } from '../test/support/scratch.ts';

const [written = '3', ...extra] = process.argv.slice(2);
const cap = Number(written);
if (extra.length || !Number.isFinite(cap) || cap <= 0) {
  console.error('Usage: npm run bench:learning -- [CAP_USD], where the cap is a number above 0, and 3 by default.');
  process.exit(2);
}
const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env;
if (!ANTHROPIC_API_KEY?.trim()) {
  console.error(`ANTHROPIC_API_KEY is not set. The benchmark calls a real model, and stops at $${cap}.`);
  process.exit(1);
}

const [BEFORE, AFTER] = [
  ['alder', 'birch', 'cedar'],
  ['hazel', 'larch', 'maple'],
];
const RATES = { design: 120, build: 90, travel: 40 };
// The rules are scattered, as in a real shared folder, so that finding them costs calls.
const HANDBOOK = {
  'README.md': 'Hours are in timesheets/. How we bill is in handbook/billing.md.',
  'handbook/billing.md': 'Bill each timesheet row at the rate in rates.md. See also approvals.md and rounding.md.',
  'handbook/rates.md': 'An hour: design 110, build 80, travel 40. Replaced by the notice in notices/.',
  'handbook/approvals.md': 'Only rows whose status is "approved" are billed.',
  'handbook/rounding.md': 'Round each row up to a whole hour before pricing it. We add no tax.',
  'handbook/holidays.md': 'The office closes for the last week of the year.',
  'notices/new-rates.md': `In force now, an hour: design ${RATES.design}, build ${RATES.build}, travel ${RATES.travel}.`,
};

/** Every project has the same kinds of row, with other hours. */
function rowsOf(project) {
  const seed = [...BEFORE, ...AFTER].indexOf(project) + 1;
  return ['design', 'build', 'travel', 'build', 'design'].map((work, row) => ({
    work,
    hours: 1 + ((seed * (row + 2)) % 7) + (row % 2 ? 0.25 : 0),
    status: row === seed % 5 ? 'disputed' : 'approved',
  }));
}
const totalOf = (project) =>
  rowsOf(project)
    .filter(({ status }) => status === 'approved')
    .reduce((sum, { work, hours }) => sum + Math.ceil(hours) * RATES[work], 0);
const sheetOf = (project) => ['work,hours,status', ...rowsOf(project).map((row) => Object.values(row))].join('\n');

// Nothing can wait for an approval or leave the machine, and earlier tasks cannot be looked up.
const ALLOWED = ['read_file', 'list_files', 'search_files', 'load_skill', 'find_skill', 'update_todo'];
const forbidden = plainToolbox().builtIn.filter(({ name }) => !ALLOWED.includes(name));
const workspace = [
  ...Object.entries(HANDBOOK),
  ...[...BEFORE, ...AFTER].map((project) => [`timesheets/${project}.csv`, sheetOf(project)]),
];
const home = scratch({
  'steward.yaml': JSON.stringify({
    budget: { monthly_usd: cap },
    trials: { automatic: false },
    // No fact fits in the prompt, so only the skill carries anything over.
    memory: { snapshot_chars: 1, profile_chars: 1 },
    tools: Object.fromEntries(forbidden.map(({ name }) => [name, 'forbid'])),
  }),
  'clients/studio/client.yaml': 'name: Example Studio\n',
  ...Object.fromEntries(workspace.map(([file, text]) => [`clients/studio/workspace/${file}`, `${text}\n`])),
});
prepareHome(home.dir);
process.once('SIGINT', () => process.exit(130));

const env = { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, STEWARD_EMBEDDINGS: 'off' };
const bot = await startBot({ home: home.dir, env, clock: systemClock, log: createLog('error'), platforms: false });
const client = bot.owner.registry.client('studio');
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const charges = () => client.db.select().from(usage).all();
const allRuns = () => client.db.select().from(runs).all();
const spent = () => sum(charges(), 'usd');
const dollars = (usd) => `$${usd.toFixed(4)}`;

let [inputs, onUpdate] = [0, (_update) => {}];
const chat = bot.terminal.attach((update) => onUpdate(update));

/** Gives what the bot said, once it is idle again. */
async function send(input): Promise<string> {
  const said = new Map();
  await new Promise<void>((resolve, reject) => {
    onUpdate = (update) => {
      if (update.kind === 'message') said.set(update.id, update.message.text);
      if (update.kind === 'failed') reject(new Error(update.reason));
      if (update.kind === 'state' && !update.busy && update.inputs === inputs) resolve();
    };
    inputs++;
    chat.send(input);
  });
  if (spent() >= cap) throw new Error(`The cap of $${cap} is spent, so there is no result.`);
  return [...said.values()].join('\n');
}
const command = (name, args = '') => send({ kind: 'command', name, args });

async function task(project) {
  await command('new');
  const earlier = new Set(allRuns().map(({ id }) => id));
  const text = `Work out what we invoice for project ${project}, from the workspace. End with the line "TOTAL: amount".`;
  const answer = await send({ kind: 'message', text });
  const own = allRuns().filter(({ id }) => !earlier.has(id));
  if (!own.length || own.some(({ state }) => state !== 'done'))
    throw new Error(`${project} was not finished: ${answer}`);
  const given = [...answer.matchAll(/TOTAL\W*?:\D*(\d[\d,]*(?:\.\d+)?)/gi)].at(-1)?.[1];
  const result = {
    calls: sum(own, 'toolCalls'),
    usd: sum(
      charges().filter(({ run }) => own.some(({ id }) => id === run)),
      'usd',
    ),
    correct: Number(given?.replaceAll(',', '')) === totalOf(project),
    loaded: own.flatMap(({ used }) => used.filter((one) => one.startsWith('skill:'))),
  };
  const verdict = result.correct ? 'correct' : `wrong (${given ?? 'no total'}, not ${totalOf(project)})`;
  console.log(`${project}: ${result.calls} tool calls, ${dollars(result.usd)}, ${verdict}`);
  return result;
}

async function tasks(projects) {
  const results = [];
  for (const project of projects) results.push(await task(project));
  return results;
}

/** From the last task's conversation, which is put right first if it went wrong. */
async function learn(last) {
  if (!last.correct)
    await send({ kind: 'message', text: `It should be ${totalOf(BEFORE.at(-1))}. Find what you missed.` });
  const reply = await command('skills', "learn how to work out any project's invoice");
  const libraries = [client.library, client.library.parent];
  const [candidate] = libraries.flatMap(openCandidates);
  if (!candidate) throw new Error(`No skill was staged: ${reply}`);
  const promoted = await command('skills', `promote ${candidate.id}`);
  if (libraries.flatMap(openCandidates).some(({ id }) => id === candidate.id))
    throw new Error(`${candidate.name} was not promoted: ${promoted}`);
  return candidate.name;
}

try {
  console.log(`Model ${client.settings.models.main}, with a cap of $${cap}.`);
  const before = await tasks(BEFORE);
  const start = spent();
  const name = await learn(before.at(-1));
  console.log(`Learned and promoted ${name}, for ${dollars(spent() - start)}.`);
  const after = await tasks(AFTER);
  const summary = (results) => ({
    'tool calls a task': +(sum(results, 'calls') / results.length).toFixed(1),
    'cost a task': dollars(sum(results, 'usd') / results.length),
    correct: `${sum(results, 'correct')} of ${results.length}`,
    'loaded the skill': results.filter(({ loaded }) => loaded.some((one) => one.startsWith(`skill:${name}@`))).length,
  });
  console.table({ before: summary(before), after: summary(after) });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  console.log(`Spent ${dollars(spent())} in all.`);
  await bot.stop();
}
