import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { pauses, setPaused } from '../../../src/core/budget/pause.ts';
import { getState, setState } from '../../../src/core/store/state.ts';
import { DAY, HOUR } from '../../../src/core/util/clock.ts';
import { planner } from '../../features/schedules/planner.ts';
import { gate, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, LEAD, OPERATOR, STAFF, textIn } from '../../support/world.ts';

const rename = ({ home }, from, to) => fs.renameSync(home.path(`clients/${from}`), home.path(`clients/${to}`));

for (const when of ['while the bot runs', 'while it is stopped', 'before the upgrade from 0.1.0']) {
  test(`a client renamed ${when} keeps its schedule, card, token, pause, spending and DM choice`, async (t) => {
    const invoice = recording('send_invoice', { policy: 'ask' });
    const { world, slack, add } = await planner(t, { tools: [invoice] });
    const registry = () => world.bot.owner.registry;
    const token = registry().tokenOf('acme');
    add({ at: new Date(world.clock.now() + HOUR).toISOString() });
    world.script({ calls: [['send_invoice', {}]] });
    slack.mention(STAFF, ACME, 'bill them');
    const card = await world.card('send_invoice');
    setState(registry().install, `client:slack:${OPERATOR}`, 'acme');
    setPaused(registry().install, 'acme', true, `slack:${OPERATOR}`);
    if (when.includes('0.1.0')) {
      setState(registry().install, 'stable-ids', undefined);
      for (const name of ['client.id', 'client.created']) fs.rmSync(world.home.path(`clients/acme/${name}`));
    }

    if (!when.includes('runs')) await world.stop();
    rename(world, 'acme', 'apex');
    if (!world.bot) await world.start();
    const { install, settings } = registry();
    assert.ok(settings.clients.has('apex'));
    assert.deepEqual([...pauses(install).keys()], ['apex']);
    assert.deepEqual(install.db.$client.prepare('SELECT DISTINCT client FROM spend').pluck().all(), ['apex']);
    assert.equal(getState(install, `client:slack:${OPERATOR}`), 'apex');
    // A new client takes the old name, and nothing else.
    world.home.write('clients/acme/client.yaml', 'name: Another');
    registry().reload();
    assert.equal(registry().clientOfToken(token).id, 'apex');
    assert.equal(registry().clientOfToken(registry().tokenOf('acme')).id, 'acme');

    setPaused(install, 'apex', false, `slack:${OPERATOR}`);
    world.script({ text: 'Billed.' }, { text: 'The report.' });
    slack.press(LEAD, card, 'Approve');
    await world.sees('Billed.');
    world.clock.advance(DAY);
    await world.sees('The report.');
    assert.equal(invoice.ran.length, 1);
  });
}

test('two clients swap names during a model call, and a copy of one is a client of its own', async (t) => {
  const world = await createWorld(t);
  const { registry } = world.bot.owner;
  const tokens = () => ['acme', 'globex'].map((id) => registry.tokenOf(id));
  const before = tokens();
  const { thread } = await world.ask('the launch is in March', { channel: GLOBEX });
  const thinking = gate();
  world.script(() => thinking.passed.then(() => ({ text: 'Still here.' })));
  world.slack.mention(STAFF, ACME, 'think');
  await until('the call', () => world.requests().length === 2);
  for (const [from, to] of [
    ['acme', 'swap'],
    ['globex', 'acme'],
    ['swap', 'globex'],
  ])
    rename(world, from, to);
  await world.settle();
  thinking.open();
  await world.sees('Still here.');
  assert.match(textIn((await world.ask('when?', { channel: GLOBEX, thread })).request), /launch is in March/);
  assert.equal(world.requests().length, 3);

  for (const name of ['client.id', 'client.created'])
    world.home.write(`clients/a/${name}`, world.home.read(`clients/acme/${name}`));
  registry.reload();
  assert.deepEqual(tokens(), before.reverse());
  assert.equal(world.client('a').stableId, 'a');
  assert.equal(getState(world.client('a'), 'anything'), undefined);
});
