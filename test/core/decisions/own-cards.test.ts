import assert from 'node:assert/strict';
import { test } from 'node:test';
import { z } from 'zod';
import { action } from '../../../src/core/chat/button-action.ts';
import { pendingProposals, proposeToApprovers } from '../../../src/core/decisions/proposals.ts';
import { audit } from '../../../src/core/store/client-schema.ts';
import { postCard } from '../../../src/core/store/outbox.ts';
import { defineTool } from '../../../src/core/tools/tool.ts';
import { DAY } from '../../../src/core/util/clock.ts';
import { dashboardWorld, linkFor, signIn } from '../../features/dashboard/rig.ts';
import { ACME, createWorld, LEAD, STAFF } from '../../support/world.ts';

/** A tool with a card of its own, as an extension would write it. */
function refunds() {
  const decided = [];
  const tool = defineTool({
    name: 'refund',
    description: 'Ask for a refund.',
    input: z.object({ order: z.string() }),
    policy: 'auto',
    effect: 'repeatable',
    run: async ({ order }, context) => ({
      text: 'Asked.',
      commit: () =>
        proposeToApprovers(context, { kind: 'refund', payload: order, title: `Refund ${order}?`, body: 'In full.' }),
    }),
  });
  const kind = {
    name: 'refund',
    labels: () => ({ accept: 'Refund', decline: 'Keep' }),
    accept: (_, { payload }) => (payload === 'SHIPPED' ? 'It has shipped.' : undefined),
    async afterDecision({ by }, { payload }, accepted) {
      decided.push([payload, accepted, by.id]);
      return `Order ${payload} is ${accepted ? 'refunded' : 'kept'}.`;
    },
  };
  return { decided, features: [{ name: 'refunds', data: 'none', tools: [tool], proposals: [kind] }] };
}

async function askFor(world, order) {
  await world.ask('refund it', { steps: [{ calls: [['refund', { order }]] }] });
  return world.card(`Refund ${order}?`, 'Refund');
}

const audited = (world, prefix) =>
  world
    .client()
    .db.select()
    .from(audit)
    .all()
    .filter((row) => row.action.startsWith(prefix))
    .map((row) => [row.action, row.actor]);

test("a tool's own card is posted once, outlives a restart, and is decided once, by an approver", async (t) => {
  const { decided, features } = refunds();
  const world = await createWorld(t, { features });
  const card = await askFor(world, 'A17');
  await askFor(world, 'A17');
  await world.settle();
  await world.stop();
  await world.start();
  const posted = structuredClone(card);
  world.slack.press(STAFF, posted, 'Refund');
  await world.sees('Only an approver');
  assert.deepEqual(decided, []);
  world.slack.press(LEAD, posted, 'Refund');
  world.slack.press(LEAD, posted, 'Refund');
  await world.sees('Order A17 is refunded.');
  await world.sees('no longer open');
  assert.deepEqual(decided, [['A17', true, `slack:${LEAD}`]]);
  assert.deepEqual(audited(world, 'refund.'), [
    ['refund.proposed', null],
    ['refund.press-refused', `slack:${STAFF}`],
    ['refund.approved', `slack:${LEAD}`],
  ]);
});

test('it is listed and decided by command and on the dashboard, can be cancelled by its kind, and expires', async (t) => {
  const { decided, features } = refunds();
  const world = await dashboardWorld(t, { features });
  await askFor(world, 'A1');
  world.slack.say(LEAD, ACME, '!approvals');
  assert.match((await world.sees('Waiting for approval')).text, /Refund A1\?/);
  world.slack.say(LEAD, ACME, `!reject ${pendingProposals(world.client())[0].id}`);
  await world.sees('Order A1 is kept.');

  await askFor(world, 'A2');
  const lead = await signIn(await linkFor(world, LEAD));
  await lead.post('decide', await lead.form('./', 'Refund'));
  assert.match(await lead.read('./'), /Order A2 is refunded\./);

  world.slack.press(LEAD, await askFor(world, 'SHIPPED'), 'Refund');
  assert.match((await world.sees('It has shipped.')).text, /Cancelled/);

  await askFor(world, 'A3');
  world.clock.advance((world.client().settings.approvals.expire_days + 1) * DAY);
  assert.match((await world.sees('Expired')).text, /Refund A3\?/);
  assert.deepEqual(
    decided.map(([order, accepted]) => [order, accepted]),
    [
      ['A1', false],
      ['A2', true],
    ],
  );
});

test('a proposal whose kind is no longer loaded is refused, and waits for the kind to return', async (t) => {
  const { decided, features } = refunds();
  const world = await createWorld(t, { features });
  const card = await askFor(world, 'A17');
  await world.stop();
  const removed = features.splice(0);
  await world.start();
  world.slack.press(LEAD, card, 'Refund');
  await world.sees('the extension that handles "refund" is not loaded');
  await world.stop();
  features.push(...removed);
  await world.start();
  assert.deepEqual(decided, []);
  world.slack.press(LEAD, card, 'Refund');
  await world.sees('Order A17 is refunded.');
});

test('a kind is resolved only when its check says true, and a verb that no kind has is answered', async (t) => {
  const resolved = [];
  const verdicts = { yes: true, no: { text: 'Not you.', audit: { action: 'bell.press-refused', subject: 'no' } } };
  const bell = {
    verbs: ['ring'],
    load: ({ subject }) => ({ subject }),
    mayDecide: (_, { subject }) => verdicts[subject],
    resolve: (_, { subject }) => `Rung ${resolved.push(subject)} time.`,
  };
  const world = await createWorld(t, { features: [{ name: 'bell', data: 'none', decisions: [bell] }] });
  const client = world.client();
  const button = (verb, subject) => ({ label: subject, action: action(verb, client, subject) });
  const buttons = [button('ring', 'no'), button('ring', 'forgotten'), button('knock', 'gone'), button('ring', 'yes')];
  client.commit(() => postCard(client, 'bell', [{ channel: `slack:${ACME}` }], { text: 'Ring?', buttons }));
  const card = await world.card('Ring?', 'yes');
  for (const { label } of buttons) world.slack.press(STAFF, card, label);
  for (const reply of ['Not you.', 'no longer does anything', 'Rung 1 time.']) await world.sees(reply);
  await world.settle();
  assert.deepEqual(resolved, ['yes']);
  assert.deepEqual(audited(world, 'bell.'), [['bell.press-refused', `slack:${STAFF}`]]);
});
