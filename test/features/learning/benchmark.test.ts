import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { startAnthropic } from '../../fakes/anthropic.ts';
import { resultsIn, textIn } from '../../support/world.ts';
import { json } from '../memory/aside.ts';
import { body, verdict } from '../skills/learner.ts';

const NAME = 'project-invoice';
const SKILL = {
  name: NAME,
  description: "Use when asked for a project's invoice.",
  body: body('Price approved rows only. Round hours upwards.', { 'When to use': 'Someone wants an invoice total.' }),
};

/** With no skill it reads around and misses the rounding. With one, it does what the skill says. */
function respond(request) {
  const system = JSON.stringify(request.system);
  if (system.includes('You help an assistant learn')) return json({ done: '', worked: '', failed: '', skill: SKILL });
  if (system.includes('You guard a library')) return json(verdict('new'));
  if (!request.tools?.length) return json({ summary: 'They talked.' });
  if (textIn(request).includes('Find what you missed')) return { text: 'I missed the rounding.' };
  const read = (path) => ['read_file', { path }];
  const plan = [
    system.includes(NAME) ? ['load_skill', { name: NAME }] : read('README.md'),
    ...(system.includes(NAME) ? [] : [read('handbook/billing.md'), read('handbook/rates.md')]),
    read('notices/new-rates.md'),
    read(`timesheets/${/for project (\w+)/.exec(textIn(request))[1]}.csv`),
  ];
  const results = resultsIn(request).map(({ text }) => text);
  if (results.length < plan.length) return { calls: [plan[results.length]] };
  const round = results[0].includes('Round hours upwards') ? Math.ceil : Number;
  const rate = (work) => Number(new RegExp(`${work} (\\d+)`).exec(results.at(-2))[1]);
  const rows = [...results.at(-1).matchAll(/(\w+),([\d.]+),approved/g)];
  return { text: `**TOTAL:** ${rows.reduce((sum, [, work, hours]) => sum + round(+hours) * rate(work), 0)}` };
}

test('the learning benchmark measures before and after a skill, and keeps to its cap', async (t) => {
  const model = await startAnthropic();
  t.after(model.close);
  model.respond = respond;
  const bench = (key, ...args): Promise<any> =>
    new Promise((resolve) => {
      const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: model.url };
      const options = { env, signal: t.signal };
      execFile(process.execPath, ['--import', 'tsx', 'bench/learning.ts', ...args], options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, said: stdout + stderr }),
      );
    });

  const keyless = await bench('');
  assert.equal(keyless.status, 1);
  assert.match(keyless.said, /ANTHROPIC_API_KEY is not set/);

  const capped = await bench(model.apiKey, '0.00001');
  assert.equal(capped.status, 1);
  assert.match(capped.said, /The cap of \$0.00001 is spent/);
  assert.equal(model.requests.length, 1);

  const { status, said } = await bench(model.apiKey);
  assert.equal(status, 0, said);
  assert.match(said, /Learned and promoted project-invoice/);
  assert.match(said, /before +│ 5 +│ '\$0\.\d*[1-9]\d*' +│ '0 of 3' +│ 0 /);
  assert.match(said, /after +│ 3 +│ '\$0\.\d*[1-9]\d*' +│ '3 of 3' +│ 3 /);
  assert.deepEqual(model.refused, []);
});
