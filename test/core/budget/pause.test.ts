import assert from 'node:assert/strict';
import { test } from 'node:test';
import { z } from 'zod';
import { audit } from '../../../src/core/store/client-schema.ts';
import { dueTimers, setTimer } from '../../../src/core/store/timers.ts';
import { defineTool } from '../../../src/core/tools/tool.ts';
import { HOUR, MINUTE } from '../../../src/core/util/clock.ts';
import { planner } from '../../features/schedules/planner.ts';
import { steward } from '../../support/cli.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, OPERATOR, SHARED, STAFF, textIn } from '../../support/world.ts';

test('a pause stops work before its next tool, keeps what people write, and outlasts a restart', async (t) => {
  const done = [];
  let release;
  const slow = defineTool({
    name: 'slow',
    description: 'Takes a while.',
    input: z.object({ n: z.number() }),
    policy: 'auto',
    effect: 'once',
    async run({ n }) {
      if (n === 1) await new Promise((resolve) => (release = resolve));
      done.push(n);
      return { text: 'ok' };
    },
  });
  const world = await createWorld(t, { tools: [slow] });
  const { slack } = world;
  world.script({ calls: [1, 2].map((n) => ['slow', { n }]) });
  const { ts } = slack.mention(STAFF, ACME, 'two things');
  await until('the first tool', () => release);
  slack.mention(STAFF, ACME, '!pause');
  await world.sees('approvers and operators');
  slack.mention(LEAD, ACME, '!pause');
  await world.sees('Acme is paused');
  release();
  await world.sees('I have kept this');
  slack.mention(STAFF, ACME, 'first addition', ts);
  slack.mention(GUEST, SHARED, 'a guest asks');
  assert.doesNotMatch((await world.sees('I have your message')).text, /pause/);
  await world.ask('hello', { channel: GLOBEX });
  slack.mention(STAFF, ACME, '!usage');
  assert.match((await world.sees('Usage: Acme')).text, /Paused/);
  slack.mention(STAFF, ACME, 'second addition', ts);
  await world.settle();

  // Long enough for the client's database to be closed as idle.
  world.clock.advance(2 * MINUTE);
  await world.settle();
  await world.stop();
  await world.start();
  await world.settle();
  assert.deepEqual([done, world.requests().length, world.shown('I have kept this').length], [[1], 2, 1]);

  slack.mention(LEAD, ACME, '!resume');
  await until('both answers', () => world.shown('OK').length === 2);
  assert.deepEqual(done, [1, 2]);
  const heard = world.requests().slice(2).map(textIn).join();
  for (const words of ['first addition', 'second addition', 'a guest asks']) assert.ok(heard.includes(words), words);
  const log = world.bot.owner.registry.install.db.select().from(audit).all();
  assert.deepEqual(
    log.filter(({ action }) => action.startsWith('work.')).map(({ action, actor }) => `${action} ${actor}`),
    [`work.pause-refused slack:${STAFF}`, `work.paused slack:${LEAD}`, `work.resumed slack:${LEAD}`],
  );
});

test('an operator pauses everything: a call breaks off, and schedules, trials and upkeep wait', async (t) => {
  const { world, slack, add, states, reaches, command } = await planner(t);
  const schedule = add({ every_minutes: 60 });
  world.script(() => new Promise(() => {}));
  slack.mention(STAFF, GLOBEX, 'think hard');
  await until('the call', () => world.requests().length);
  const replies = async (text, user, reply) => {
    slack.dm(user, text);
    await world.sees(reply);
  };
  await replies('!pause all', LEAD, 'Only operators');
  await replies('!pause globex', LEAD, 'no client named globex');
  await replies('!pause all', OPERATOR, 'Everything is paused');
  await world.sees('I have kept this');
  assert.match((await command('resume')).text, /everything is paused/);

  const [client, { install }] = [world.client(), world.bot.owner.registry];
  client.commit(() => setTimer(client, 'consolidate', 'nightly', 0));
  install.commit(() => setTimer(install, 'trial', 'none', 0));
  const waiting = () => [client, install].flatMap((store) => dueTimers(store, 0).map(({ key }) => key));
  world.clock.advance(3 * HOUR);
  await world.settle();
  assert.deepEqual([states(schedule), world.model.requests.length], [[], 1]);
  assert.deepEqual(waiting(), ['consolidate:nightly', 'trial:none']);

  await replies('!resume all', OPERATOR, 'is lifted');
  await reaches(schedule, 'delivered late');
  await until('the answer', () => world.shown('OK').some(({ channel }) => channel === GLOBEX));
  await until('upkeep and the trial', () => waiting().length === 0);
});

test('the CLI pauses, resumes and prints a statement', async (t) => {
  const cli = await steward(t, { 'clients/acme/client.yaml': 'name: 北京\n' });
  assert.match((await cli.run(['pause', '--client', 'acme'])).stdout, /北京 is paused.*steward resume --client acme/);
  await cli.start();
  assert.match((await cli.run(['chat'], 'hello\n')).stdout, /I have kept this/);
  assert.match((await cli.run(['resume'])).stdout, /no pause of everything.*北京/);
  assert.equal(cli.model.requests.length, 0);
  await cli.run(['resume', '--client', 'acme']);
  await until('the kept message', () => cli.model.requests.length);
  const { stdout } = await cli.run(['statement', '2020-1']);
  assert.match(stdout, /^\uFEFF"Month",.*\r\n"2020-01","acme","北京",0,0,0,0,0,0\.0000\r\n$/);
});
