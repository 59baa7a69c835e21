// The whole bot in a scratch home with two clients, against fake Slack, Telegram and model services.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBot } from '../../src/cli/bot.ts';
import { setState } from '../../src/core/store/state.ts';
import { createLog } from '../../src/core/util/log.ts';
import { hashOf, readBundle } from '../../src/features/skills/bundle.ts';
import { liveFolder } from '../../src/features/skills/ledger.ts';
import { bundledLibrary, liveNames } from '../../src/features/skills/reconcile.ts';
import { startAnthropic } from '../fakes/anthropic.ts';
import { startSlack } from '../fakes/slack.ts';
import { startTelegram } from '../fakes/telegram.ts';
import { testClock } from './clock.ts';
import { scratch } from './scratch.ts';
import { until } from './wait.ts';

export const [OPERATOR, LEAD, STAFF, GUEST] = ['U0OPERATOR', 'U0LEAD', 'U0STAFF', 'U0GUEST'];
export const [ACME, SHARED, GLOBEX] = ['C0ACME', 'C0SHARED', 'C0GLOBEX'];
export const TG = { approver: 7001, member: 7002, stranger: 7999, group: -100123 };
export const MODELS = { main: 'claude-sonnet-5-6', helper: 'claude-haiku-5-5', judge: 'claude-opus-5-6' };

/** All the text of a request's messages, tool results included. */
export const textIn = (body) => JSON.stringify(body.messages);

/** The tool results of a request, oldest first. */
export const resultsIn = (body) =>
  body.messages
    .flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ content, is_error }) => ({
      text: typeof content === 'string' ? content : content.map(({ text }) => text).join(''),
      failed: Boolean(is_error),
    }));

/** Without this, a home with skills of its own gains the bundled ones as candidates a second into the test. */
function markBundledAsOffered({ install }) {
  const shipped = bundledLibrary();
  const hashes = liveNames(shipped).map((name) => [name, hashOf(readBundle(liveFolder(shipped, name)))]);
  setState(install, 'bundled-skills', JSON.stringify(Object.fromEntries(hashes)));
}

/** Starts the bot, unless `start` is false. `upgraded` lets it offer the bundled skills. Everything ends with the test. */
export async function createWorld(
  t,
  {
    settings = {},
    acme = {},
    files = {},
    env = {},
    tools = [],
    features = [],
    start = true,
    upgraded = false,
  }: any = {},
) {
  const clock = testClock();
  const [slack, telegram, model] = await Promise.all([
    startSlack({ now: clock.now }),
    startTelegram(),
    startAnthropic(),
  ]);
  slack.guests.add(GUEST);
  // A trial would take answers that a test has scripted for its own runs.
  const trials = { automatic: false };
  const home = scratch({
    'steward.yaml': JSON.stringify({
      operators: [`slack:${OPERATOR}`],
      models: MODELS,
      trials,
      weekly_report: false,
      // Or every test that moves the clock by an hour would start a process to make one.
      backups: { every_hours: 0 },
      ...settings,
    }),
    'clients/acme/client.yaml': JSON.stringify({
      name: 'Acme',
      channels: [`slack:${ACME}`, `telegram:${TG.group}`],
      shared_channels: [`slack:${SHARED}`],
      members: [`telegram:${TG.member}`],
      approvers: [`slack:${LEAD}`, `telegram:${TG.approver}`],
      guests: [`slack:${GUEST}`],
      ...acme,
    }),
    'clients/acme/voice.md': 'Acme is calm and exact.\n',
    'clients/globex/client.yaml': JSON.stringify({ name: 'Globex', channels: [`slack:${GLOBEX}`] }),
    'clients/globex/voice.md': 'Globex is loud and quick.\n',
    ...files,
  });
  const steps = [];
  let child;
  let answers = 0;
  model.respond = (body) => {
    const step = body.model === MODELS.main ? steps.shift() : world.respondAside;
    return typeof step === 'function' ? step(body) : step;
  };

  const world = {
    clock,
    home,
    slack,
    telegram,
    model,
    bot: undefined as any,
    log: '',
    env: {
      ANTHROPIC_API_KEY: model.apiKey,
      ANTHROPIC_BASE_URL: model.url,
      SLACK_BOT_TOKEN: slack.botToken,
      SLACK_APP_TOKEN: slack.appToken,
      SLACK_API_URL: slack.apiUrl,
      TELEGRAM_BOT_TOKEN: telegram.token,
      TELEGRAM_API_ROOT: telegram.apiRoot,
      STEWARD_EMBEDDINGS: 'off',
      ...env,
    },
    /** The step, or a function that gives one, for every model but the main one. */
    respondAside: undefined as any,
    /** Queues the main model's next answers. After them it says "OK". */
    script: (...more) => void steps.push(...more),
    /** The main model's requests. */
    requests: () => model.requests.map(({ body }) => body).filter((body) => body.model === MODELS.main),
    client: (id = 'acme') => world.bot.owner.registry.client(id),

    async start() {
      const log = createLog('debug', { write: addToLog });
      world.bot = await startBot({
        home: home.dir,
        env: world.env,
        clock,
        log,
        platforms: true,
        tools,
        features,
      });
      if (!upgraded) markBundledAsOffered(world.bot.owner.registry);
      await connected();
    },
    /** Runs `steward start` as a process of its own, on the real clock, so that `stop` can kill it. */
    async spawn() {
      const variables = { PATH: process.env.PATH, HOME: home.dir, STEWARD_HOME: home.dir, ...world.env };
      child = spawn(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', 'start'], {
        env: variables,
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      child.stderr.on('data', addToLog);
      await connected();
    },
    async stop() {
      if (child?.kill('SIGKILL')) await once(child, 'exit');
      await world.bot?.stop();
      child = world.bot = undefined;
      await until('the socket to close', () => slack.sockets.size === 0);
    },

    shown: (text) => [...slack.messages, ...telegram.messages].filter((message) => message.text?.includes(text)),
    sees: (text) => until(`a message with "${text}"`, () => world.shown(text)[0]),
    card: (text, label = 'Approve') =>
      until(`a card on "${text}"`, () =>
        world.shown(text).find(({ buttons }) => buttons?.some((one) => one.label === label)),
      ),
    /** Mentions the bot in Slack, lets the model take `steps`, and waits for its answer. */
    async ask(text, { channel = ACME, user = STAFF, thread = undefined, steps: first = [] } = {}) {
      const answer = `answer-${++answers}.`;
      world.script(...first, { text: answer });
      const message = channel.startsWith('U')
        ? slack.dm(channel, text, thread)
        : slack.mention(user, channel, text, thread);
      const reply = await world.sees(answer);
      return { message, reply, thread: thread ?? message.ts, request: world.requests().at(-1) };
    },
    /** Waits until the services hear nothing more. Call it before asserting that something did not happen. */
    async settle() {
      const traffic = () =>
        `${slack.calls.length} ${telegram.calls.length} ${model.requests.length} ${slack.unacknowledged.size}`;
      for (let before = '', quiet = 0; quiet < 8; await sleep(25)) {
        quiet = before === traffic() ? quiet + 1 : 0;
        before = traffic();
      }
    },
  };

  const addToLog = (text) => {
    world.log += text;
  };
  const connected = () => until('the bot to connect', () => !world.env.SLACK_APP_TOKEN || slack.sockets.size > 0);
  t.after(async () => {
    await world.stop();
    await Promise.all([slack.close(), telegram.close(), model.close()]);
    assert.deepEqual(model.refused, [], 'the model refused a request');
  });
  if (start) await world.start();
  return world;
}
