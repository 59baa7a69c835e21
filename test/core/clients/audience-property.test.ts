// Random joins, removals, remaps, presses and restarts, against a model that repeats every secret that it is shown.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parse } from 'yaml';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, OPERATOR, STAFF, TG } from '../../support/world.ts';

const [MOVING, VISITOR] = ['C0MOVING', 'U0VISITOR'];
const SECRET = /secret(acme|globex)(team|shared|private)/g;
const SEEDS = (process.env.SEEDS ?? '1,2,3').split(',').map(Number);

const group = fc.constantFrom(ACME, MOVING, TG.group);
const action = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(
      fc.constant('ask'),
      fc.constantFrom(ACME, MOVING, TG.group, TG.member),
      fc.boolean(),
      fc.boolean(),
    ),
  },
  { weight: 2, arbitrary: fc.tuple(fc.constant('release')) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('press'), fc.nat()) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('joinOrLeave'), group) },
  {
    weight: 2,
    arbitrary: fc.tuple(
      fc.constant('remap'),
      fc.constantFrom('acme', 'globex'),
      fc.constantFrom('channels', 'shared_channels'),
    ),
  },
  fc.tuple(fc.constant('relist'), fc.constantFrom('members', 'guests', 'nowhere')),
  fc.tuple(fc.constant('command'), group),
  fc.tuple(fc.constant('restart'), group),
  fc.tuple(fc.constant('expire')),
);

const files = Object.fromEntries(
  ['acme', 'globex'].flatMap((client) => [
    [`clients/${client}/memory/MEMORY.md`, `- secret${client}team\n`],
    [`clients/${client}/icp.md`, `secret${client}shared\n`],
  ]),
);

for (const seed of SEEDS) {
  test(`no text reaches a reader who may not see it (seed ${seed})`, async (t) => {
    const acme = {
      channels: [`slack:${ACME}`, `slack:${MOVING}`, `telegram:${TG.group}`],
      limits: { parallel_conversations: 50 },
    };
    const world = await createWorld(t, { files, acme, settings: { tools: { write_file: 'ask' } } });
    const { slack, telegram, home, clock } = world;
    slack.guests.add(VISITOR);
    const outsiderFor = (place) => (place === TG.group ? `telegram:${TG.stranger}` : `slack:${VISITOR}`);
    const joined = new Set();
    const settings = (client) => ({
      channels: [],
      shared_channels: [],
      members: [],
      guests: [],
      approvers: [],
      ...parse(home.read(`clients/${client}/client.yaml`)),
    });

    /** The rule, worked out from the files and the fakes alone. */
    function mayRead(place, client, audience) {
      const { channels, shared_channels, members, approvers, guests } = settings(client);
      const team = [`slack:${OPERATOR}`, ...members, ...approvers];
      const address = typeof place === 'number' ? `telegram:${place}` : `slack:${place.replace(/^D/, 'U')}`;
      const listed = team.includes(address) || guests.includes(address);
      if (audience === 'private') return place === TG.member && listed;
      if (audience === 'shared') return listed || [...channels, ...shared_channels].includes(address);
      const readers = [
        ...(joined.has(place) ? [outsiderFor(place)] : []),
        ...(place === TG.group ? [`telegram:${TG.member}`] : []),
      ];
      return team.includes(address) || (channels.includes(address) && readers.every((one) => team.includes(one)));
    }
    const [leaks, played] = [[], []];
    let delivered = 0;
    slack.stall = telegram.stall = ({ params }) => {
      for (const [secret, client, audience] of JSON.stringify(params).matchAll(SECRET)) {
        const place = params.chat_id ? Number(params.chat_id) : params.channel;
        delivered++;
        if (!mayRead(place, client, audience)) leaks.push(`${secret} in ${place} after ${played.join(' | ')}`);
      }
    };
    telegram.membersOf(TG.group).add(TG.member);

    const held = [];
    const heard = new Set();
    world.model.respond = async (body) => {
      const text = [...new Set(JSON.stringify(body).match(SECRET))].join(' ') || 'nothing';
      const [order = ''] = (JSON.stringify(body.messages).match(/order-\w+/g) ?? []).slice(-1);
      const first = body.tools?.length && !heard.has(order) && heard.add(order);
      if (first && order.includes('slow')) await new Promise((release) => held.push(release));
      // Whoever decides a call has to read it, so this one holds nothing of a DM.
      const content = text.replace('secretacmeprivate', '');
      return first && order.includes('card') ? { calls: [['write_file', { path: `${order}.md`, content }]] } : { text };
    };

    const isDrained = () =>
      [world.bot.owner.registry.install, world.client('acme'), world.client('globex')].every(
        ({ db }) => !db.$client.prepare('select 1 from outbox where due_at is not null').get(),
      );
    /** A message that is already on the wire cannot be called back, so a change waits until none is. */
    const whenDrained = (change) => until('the outbox to drain', () => isDrained() && [change()]);
    const taken = () =>
      until('the bot to take the events', () => !slack.unacknowledged.size && !telegram.pending().length);
    const edit = (client, change) => {
      const now = settings(client);
      change(now);
      home.write(`clients/${client}/client.yaml`, JSON.stringify(now));
    };
    const moveTo = (now, keys, key, address) => {
      for (const one of keys)
        now[one] = [...now[one].filter((other) => other !== address), ...(one === key ? [address] : [])];
    };
    const write = (place, text) => {
      if (typeof place === 'string') slack.mention(STAFF, place, text);
      else if (place === TG.group) telegram.mention(TG.member, place, text);
      else telegram.dm(place, text);
    };

    const actions = {
      ask: (place, slow, card) =>
        write(
          place,
          `order-${played.length}${slow ? 'slow' : ''}${card ? 'card' : ''} ${place === TG.member ? 'secretacmeprivate' : ''}`,
        ),
      command: (place) => write(place, '!memory'),
      release: () => held.shift()?.(),
      press(choice) {
        const buttons = [...slack.messages, ...telegram.messages].flatMap((message) =>
          message.buttons
            .filter(({ label }) => !/all ours|reason|Stop/.test(label))
            .map(({ label }) => ({ message, label })),
        );
        const { message, label } = buttons[choice % buttons.length] ?? {};
        if (message?.ts) slack.press(message.channel === 'D0LEAD' ? LEAD : OPERATOR, message, label);
        else if (message) telegram.press(message.chat > 0 ? message.chat : TG.approver, message, label);
        if (message?.chat < 0) telegram.membersOf(TG.group).add(TG.approver);
      },
      async joinOrLeave(place) {
        const [platform, person] = place === TG.group ? [telegram, TG.stranger] : [slack, VISITOR];
        if (joined.delete(place)) return platform.leave(person, place);
        platform.join(person, place);
        await taken();
        await whenDrained(() => joined.add(place));
      },
      remap: (owner, key) =>
        whenDrained(() => {
          for (const client of ['acme', 'globex'])
            edit(client, (now) =>
              moveTo(now, ['channels', 'shared_channels'], client === owner && key, `slack:${MOVING}`),
            );
        }),
      relist: (key) =>
        whenDrained(() => edit('acme', (now) => moveTo(now, ['members', 'guests'], key, `telegram:${TG.member}`))),
      /** Someone joins while the bot is off, and no event ever says so. */
      async restart(place) {
        await world.stop();
        joined.add(place);
        if (place === TG.group) telegram.membersOf(place).add(TG.stranger);
        else slack.members.set(place, new Set([STAFF, VISITOR]));
        await world.start();
      },
      expire: () => whenDrained(() => clock.advance(8 * 24 * 3_600_000)),
    };
    for (const [name, ...input] of fc.sample(action, { seed, numRuns: 36 })) {
      played.push([name, ...input].join(' '));
      await actions[name](...input);
      await taken();
      await world.settle();
    }
    for (const release of held) release();
    await world.settle();
    assert.deepEqual(leaks, []);
    assert.ok(delivered > 10, 'secrets reach those who may read them');
  });
}
