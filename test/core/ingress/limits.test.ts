import assert from 'node:assert/strict';
import { test } from 'node:test';
import { z } from 'zod';
import { connectControl } from '../../../src/cli/control.ts';
import { admit } from '../../../src/core/ingress/admit.ts';
import { COMMANDS_A_MINUTE, MAX_MESSAGE, MAX_WAITING } from '../../../src/core/ingress/rate-limit.ts';
import { userText } from '../../../src/core/model/model.ts';
import { outbox } from '../../../src/core/store/common-schema.ts';
import { GitHub } from '../../../src/features/github/api.ts';
import { parseCase } from '../../../src/features/learning/cases/format.ts';
import { parseSkill } from '../../../src/features/skills/format.ts';
import { anthropicModel } from '../../../src/models/anthropic/index.ts';
import { planner } from '../../features/schedules/planner.ts';
import { testClock } from '../../support/clock.ts';
import { listen, replyJson } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { createWorld, TG } from '../../support/world.ts';
import { setUp } from '../search/support.ts';

const NESTED = `${'- '.repeat(50_000)}x`;

test("one person's flood is refused once, and others are still heard", (t) => {
  const { client, clock, count } = setUp(t);
  clock.advance(60_000 - (clock.now() % 60_000));
  let keys = 0;
  const send = (person, more) => {
    const key = `k${keys++}`;
    const sender = { id: `slack:${person}`, name: person, outsider: false };
    const message = { kind: 'message', addressee: 'bot', text: 'hi', messageId: key, at: clock.now() };
    admit(client, { ...message, key, sender, place: { channel: 'slack:C1', thread: '1' }, ...more });
  };
  const told = () =>
    client.db
      .select()
      .from(outbox)
      .all()
      .map(({ post }) => post.text);

  send('U1', { text: 'x'.repeat(MAX_MESSAGE + 1) });
  assert.equal(count('inbox') + count('history'), 0);
  client.commit(() => {
    for (let i = 0; i < COMMANDS_A_MINUTE + 5; i++) send('U2', { kind: 'command', name: 'help', args: '' });
    send('U2', { kind: 'command', name: 'stop', args: '' });
  });
  assert.equal(count('inbox'), COMMANDS_A_MINUTE + 1);
  clock.advance(60_000 - (clock.now() % 60_000));
  client.commit(() => {
    for (let i = 0; i < MAX_WAITING + 5; i++) send('U1', {});
  });
  send('U2', {});
  send('U2', { kind: 'command', name: 'help', args: '' });
  assert.equal(count('inbox'), COMMANDS_A_MINUTE + 3 + MAX_WAITING);
  assert.match(told().join('\n'), /^.*400,000 characters.*\n.*300 commands.*\n2,000 of your messages.*$/);
});

test('YAML that is too deep is refused by name', () => {
  assert.throws(() => parseSkill(`---\n${NESTED}\n---\nDo it.`, 'x'), /nested more than 100/);
  assert.throws(() => parseCase(NESTED), /nested more than 100/);
});

test('the bot outlives oversized settings, identity files and control requests', async (t) => {
  const world = await createWorld(t, { files: { 'SOUL.md': 'Be kind. '.repeat(200_000) } });
  for (const [text, complaint] of [
    [NESTED, 'nested more than 100'],
    ['#'.repeat(2 ** 21), 'larger than 1 MB'],
  ]) {
    world.home.write('clients/acme/client.yaml', text);
    world.bot.owner.registry.reload();
    assert.match(JSON.stringify(world.bot.owner.registry.source.problems()), new RegExp(complaint));
  }
  await world.stop();
  await world.spawn();
  const control = await until('the control socket', () => connectControl(world.home.dir));
  await assert.rejects(control.request('recall', 'x'.repeat(33 * 2 ** 20)), /larger than 32 MB/);
  const { request } = await world.ask('hello');
  assert.match(JSON.stringify(request.system), /\[Cut: \d+ of \d+ characters/);
});

test('an endless answer from a model or from GitHub is broken off', async (t) => {
  const piece = `: ${'x'.repeat(2 ** 16)}\n\n`;
  const service = await listen((request, response) => {
    const page = Number(/^\/pages.*[?&]page=(\d+)/.exec(request.url)?.[1] ?? 1);
    if (request.url.startsWith('/pages'))
      return replyJson(response, 200, [page], { link: `<${service.url}/pages?page=${page + 1}>; rel="next"` });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.on('drain', () => response.write(piece)).write(piece);
  });
  t.after(service.close);
  const model = anthropicModel({ clock: testClock(), apiKey: 'key', baseUrl: service.url });
  await assert.rejects(model({ model: 'm', system: '', tools: [], messages: [userText('hi')], maxTokens: 9 }), {
    failure: 'rejected',
    message: /larger than 64 MB/,
  });

  const world = await createWorld(t, {
    acme: { github: { repositories: ['acme/site'] } },
    env: { GITHUB_TOKEN: 'token-for-tests', GITHUB_API_URL: service.url },
  });
  const github = new GitHub(world.client());
  await assert.rejects(github.get('/endless', z.unknown()), /too large/);
  await assert.rejects(github.all('/pages', z.array(z.number())), /too large/);
});

test('a Telegram chat that has removed the bot pauses its schedules', async (t) => {
  const { world, add, row } = await planner(t);
  const [there, elsewhere] = [add({ cron: '0 9 1 1 *', channel: `telegram:${TG.group}` }), add({ cron: '0 9 1 1 *' })];
  world.telegram.fail('sendMessage', { code: 403, description: 'Forbidden: bot was kicked', times: 9 });
  world.telegram.say(TG.member, TG.group, '@steward_bot hello');
  await world.sees('is paused: the bot is blocked');
  await until('the pause', () => row(there).state === 'paused');
  assert.equal(row(elsewhere).state, 'active');
});
