// People write while the built bot is killed again and again, and Redis, the platforms and the model fail around it.
// The seed fixes what is written and the plan of faults. What the bot is doing at each fault is up to the machine.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { startAnthropic } from '../fakes/anthropic.ts';
import { startSlack } from '../fakes/slack.ts';
import { startTelegram } from '../fakes/telegram.ts';
import { startRedis } from '../support/redis.ts';
import { scratch } from '../support/scratch.ts';
import { actor } from './actor.ts';
import { copyBuild, launch } from './built.ts';
import { clientsIn, judge, marksIn, type Seen } from './oracle.ts';
import { clientAt, homeFiles, people } from './people.ts';

const MAIN_MODEL = 'claude-sonnet-5-6';
const WRITING_MS = 1000;
const LONGEST_WAIT_MS = 8000;
/** The run ends when nothing that is missing has come for this long. It is above the bot's longest back-off. */
const PATIENCE_MS = 60_000;

/** Mulberry32. */
const seeded = (seed) => () => {
  seed = (seed + 0x6d2b79f5) | 0;
  let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
};

export async function soak({ seed, messages, kills, main = copyBuild(), onProgress = () => {}, enough }: any) {
  const [plan, writing, noise] = [0, 1, 2].map((stream) => seeded(seed * 3 + stream));
  const [slack, telegram, model, redis] = await Promise.all([
    startSlack(),
    startTelegram(),
    startAnthropic(),
    startRedis(),
  ]);
  const settings = { models: { main: MAIN_MODEL }, tools: { create_schedule: 'auto' }, weekly_report: false };
  const home = scratch({ 'steward.yaml': JSON.stringify(settings), ...homeFiles() });
  const env = {
    ANTHROPIC_API_KEY: model.apiKey,
    ANTHROPIC_BASE_URL: model.url,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_API_URL: slack.apiUrl,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_API_ROOT: telegram.apiRoot,
    REDIS_URL: redis.url,
    STEWARD_EMBEDDINGS: 'off',
  };
  const team = people({ slack, telegram, home, random: writing, noise });
  const [traffic, accidents, log] = [[], [], []];
  const counts: Record<string, number> = {};
  const count = (name) => (counts[name] = (counts[name] ?? 0) + 1);
  let [stormy, slackDown] = [true, false];
  const chance = (odds) => stormy && noise() < odds;

  const act = actor(
    noise,
    () => chance(0.04),
    () => count('model errors'),
  );
  model.respond = (body) => {
    traffic.push({ what: 'a prompt', clients: clientsIn(JSON.stringify(body)) });
    model.requests.fill(undefined, -1);
    return body.model === MAIN_MODEL ? act(body) : { text: 'OK' };
  };
  slack.fail = () => (slackDown ? 503 : chance(0.01) && count('429s') && { status: 429, retryAfter: 1 });
  slack.stall = ({ method }) => method === 'chat.postMessage' && chance(0.01) && count('sends never confirmed');
  telegram.drop = ({ method }) => method === 'sendMessage' && chance(0.01) && count('sends never confirmed');

  const troubles = {
    async 'Redis emptied'() {
      const client = new Redis(redis.url, { protocol: 2 });
      await client.flushall().finally(() => client.disconnect());
    },
    async 'Redis restarted'(ms) {
      await redis.stop();
      await sleep(ms);
      await redis.restart();
    },
    async 'Slack outages'(ms) {
      // Slack offers the events of so short an outage again.
      slackDown = true;
      slack.disconnect();
      await sleep(ms);
      slackDown = false;
      slack.disconnect();
    },
    async 'Telegram outages'(ms) {
      await sleep(ms).then(telegram.outage());
    },
    async 'Telegram 429 bursts'() {
      const refusal = { code: 429, description: 'Too Many Requests', parameters: { retry_after: 1 }, times: 3 };
      for (const method of ['sendMessage', 'editMessageText']) telegram.fail(method, refusal);
    },
  };

  const shown = () => [
    ...slack.messages.map(({ channel, thread, text }) => ({ platform: 'slack', place: `${channel}/${thread}`, text })),
    ...telegram.messages.map(({ chat, topic, text }) => ({
      platform: 'telegram',
      place: `${chat}/${topic ?? ''}`,
      text,
    })),
  ];
  const observe = (): Seen => ({ asked: team.asked, shown: shown(), traffic, effects: team.effects(), accidents });
  const missing = () => judge(observe()).faults.lost.length;
  const [answered, scanned] = [new Set(), new Map()];
  /** A quick count, from the calls that are new since the last. */
  function unanswered() {
    for (const { calls } of [slack, telegram]) {
      for (const { params } of calls.slice(scanned.get(calls)))
        for (const mark of marksIn(params.text ?? '')) if (mark.startsWith('answer-')) answered.add(mark);
      scanned.set(calls, calls.length);
    }
    return team.asked.length - answered.size;
  }
  const start = () => launch(main, home.dir, env, (line) => log.push(line));
  /** Until `done`, or until what is missing stops shrinking. */
  async function drain(done) {
    for (let [least, since] = [Infinity, Date.now()]; bot.alive() && Date.now() - since < PATIENCE_MS; ) {
      const left = missing();
      if (done(left)) return;
      if (left < least) [least, since] = [left, Date.now()];
      await sleep(250);
    }
  }

  const began = Date.now();
  const deciding = setInterval(team.decide, 250);
  let bot = start();
  try {
    const names = Object.keys(troubles);
    for (let round = 1; stormy; round++) {
      const early = plan() < 0.1;
      const [life, troubleAt, troubleMs] = [0, 0, 0].map(() => plan() * WRITING_MS);
      const due = Math.round((messages * round) / kills) - team.asked.length;
      const whileDown = Math.floor(plan() * due * 0.4);
      for (let sent = 0; sent < whileDown; sent++) team.write();
      // Some kills fall during the start.
      if (!early) await bot.started;
      const name = names[round % names.length];
      const trouble = sleep(troubleAt / 2).then(() => count(name) && troubles[name](troubleMs / 2));
      for (let sent = whileDown, from = Date.now(); sent < due; sent++) {
        const wait = from + (life * (sent - whileDown + 1)) / (due - whileDown) - Date.now();
        if (wait > 0) await sleep(wait);
        team.write();
      }
      // The kill waits for progress, or on a slow machine all the work would be left for the calm at the end.
      const [backlog, ran] = [due * (0.2 + plan() * 1.3), team.effects().length];
      // Every fifth kill aims at a command that has just had its effect.
      const aimed = round % 5 === 0;
      const ripe = () => (aimed && team.effects().length > ran) || unanswered() <= (aimed ? 0 : backlog);
      for (const end = Date.now() + LONGEST_WAIT_MS; !early && !ripe() && bot.alive() && Date.now() < end; )
        await sleep(30);
      if (round === kills || enough?.aborted) stormy = false;
      if (await bot.kill()) count('kills');
      else accidents.push(`the bot exited by itself: ${log.slice(-12).join('\n')}`);
      bot = start();
      await trouble;
      onProgress(`${round} kills, ${team.asked.length} messages, ${unanswered()} unanswered`);
    }
    counts['outstanding at the last kill'] = missing();
    await drain((left) => left === 0);
    // A repeat would come after the last first copy.
    for (let before = -1; before !== traffic.length + shown().length; await sleep(3000))
      before = traffic.length + shown().length;
    if (!bot.alive()) accidents.push(`the bot exited by itself: ${log.slice(-12).join('\n')}`);
  } finally {
    clearInterval(deciding);
    await bot.kill();
    await Promise.all([slack.close(), telegram.close(), model.close(), redis.stop()]);
  }

  for (const { method, params } of [...slack.calls, ...telegram.calls]) {
    const place = params.channel ?? params.chat_id;
    const clients = clientsIn(JSON.stringify(params));
    if (place && clients.length)
      traffic.push({ what: `${method} to ${place}`, clients: [clientAt(place), ...clients] });
  }
  // After a kill the bot may edit or delete again what it has deleted.
  const refusedBySlack = slack.refused.filter(({ error }) => error !== 'message_not_found');
  accidents.push(...model.refused, ...telegram.refused, ...refusedBySlack.map((call) => JSON.stringify(call)));
  const cards = [...team.cards.values()];
  Object.assign(counts, { cards: cards.length, 'cards after a cut-off call': cards.filter((c) => c.inDoubt).length });
  return { seen: observe(), counts, log, home, seconds: Math.round((Date.now() - began) / 1000) };
}
