// A platform that the source has never heard of needs only its definition in the list.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { PlatformDefinition } from '../../src/core/chat/platform-definition.ts';
import { until } from '../support/wait.ts';
import { createWorld } from '../support/world.ts';

/** People are `p1`, `p2`… and rooms `r1`, `r2`… */
function pager() {
  const shown = new Map();
  let host;
  let count = 0;
  const platform: PlatformDefinition = {
    id: 'pager',
    name: 'Pager',
    env: { credentials: [], isSetUp: (env) => Boolean(env.PAGER_KEY) },
    capabilities: { threads: 'none', outsiders: 'unlisted', privateReplies: 'dm', backfill: false, commandPrefix: '!' },
    parseId: (text) => (/^[pr]\d+$/i.test(text) ? text.toLowerCase() : { fix: 'Write p1 or r1.' }),
    isPerson: (id) => id.startsWith('p'),
    doctor: async () => [],
    async create(_env, given) {
      host = given;
      return {
        platform: 'pager',
        start() {},
        async stop() {},
        health: () => ({ ok: true }),
        split: (markdown) => [markdown],
        editIntervalMs: () => 100,
        async send({ channel }, message, key) {
          shown.set(key, { channel, ...message });
          return key;
        },
        edit: async ({ channel }, id, message) => void shown.set(id, { channel, ...message }),
        remove: async (_place, id) => void shown.delete(id),
      };
    },
  };
  return {
    feature: { name: 'pager', data: 'none', platforms: [platform] },
    sees: (text) => until(`"${text}"`, () => [...shown.values()].find((message) => message.text.includes(text))),
    say(person, channel, text) {
      const messageId = String(++count);
      host.accept({
        ...{ kind: 'message', key: `pager:${messageId}`, messageId, text, at: host.clock.now() },
        ...{ addressee: 'bot', direct: channel === person, external: false, inThread: false },
        place: { channel: `pager:${channel}` },
        sender: { id: `pager:${person}`, name: person, outsider: false },
      });
    },
  };
}

const acme = { channels: ['Pager: R1'], members: ['pager:p2'] };

test('an added platform is configured, answered and given its own command prefix', async (t) => {
  const { feature, say, sees } = pager();
  const settings = { operators: ['pager:P1'] };
  const world = await createWorld(t, { features: [feature], env: { PAGER_KEY: 'on' }, settings, acme });
  world.script({ text: 'Hello, room.' });
  say('p2', 'r1', 'Anyone there?');
  assert.equal((await sees('Hello, room.')).channel, 'pager:r1');
  assert.match(JSON.stringify(world.requests()[0].system), /Acme is calm and exact/);

  say('p2', 'p2', '!help');
  assert.equal((await sees('`!remember`')).channel, 'pager:p2');

  say('p1', 'r2', '!client new Initech');
  await sees('Initech');
  assert.match(world.home.read('clients/initech/client.yaml'), /pager:r2/);

  // The platform vouches for nobody, so a stranger is put to the approvers and never reaches the model.
  say('p9', 'r1', 'Let me in');
  await sees("One of ours, or the client's?");
  assert.equal(world.requests().length, 1);
});

test('another bot in the same process does not have it', async (t) => {
  await createWorld(t, { features: [pager().feature], acme });
  const other = await createWorld(t, { acme });
  assert.match(other.bot.owner.registry.source.problems()[0].message, /"Pager" is no platform/);
});
