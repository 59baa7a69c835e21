import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planModelTests, testModels } from '../../src/cli/live/model.ts';
import { testPlatforms } from '../../src/cli/live/platform.ts';
import { liveMessages } from '../../src/cli/messages/live.ts';
import { inspectSettings } from '../../src/core/cli/settings.ts';
import { startAnthropic } from '../fakes/anthropic.ts';
import { startSlack } from '../fakes/slack.ts';
import { startTelegram } from '../fakes/telegram.ts';
import { plainFeatures } from '../support/features.ts';
import { scratch } from '../support/scratch.ts';
import { until } from '../support/wait.ts';

/** Short pauses pass at once. A time limit ends only when the test calls `expire`. */
function contextOf(env) {
  let now = Date.now();
  const limits = new Set<{ ms: number; action: () => void }>();
  const clock = {
    now: () => now,
    after(ms, action) {
      const timer = { ms, action };
      if (ms <= 3000) setImmediate(() => limits.delete(timer) && action());
      limits.add(timer);
      return () => void limits.delete(timer);
    },
  };
  const { signal } = new AbortController();
  return {
    context: { env, clock, language: 'en' as const, messages: liveMessages.en, deadline: now + 55_000, signal },
    expire(ms: number) {
      now += ms;
      for (const timer of [...limits]) if (timer.ms <= ms && limits.delete(timer)) timer.action();
    },
  };
}

async function slackContext(t) {
  const slack = await startSlack();
  t.after(slack.close);
  const env = { SLACK_API_URL: slack.apiUrl, SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken };
  return { slack, ...contextOf(env) };
}

const lines = (findings) => findings.map(({ level, subject, detail }) => `${level} ${subject}: ${detail}`).join('\n');

test('a post that arrives but is never confirmed is found and deleted', async (t) => {
  const { slack, context, expire } = await slackContext(t);
  slack.stall = ({ method }) => method === 'chat.postMessage' && slack.messages.length === 1;
  const findings = testPlatforms({ features: plainFeatures() }, context, ['slack:U01OWNER']);
  await until('the post', () => slack.messages.length);
  expire(10_000);
  assert.match(
    lines(await findings),
    /^problem Slack post: .*timed out.*\nwarning Slack stream.*\nok .*\nok .*\nok .*3/,
  );
  assert.deepEqual(slack.messages, []);
});

test('a hung upload leaves time to clean up, and says that it may remain', async (t) => {
  const telegram = await startTelegram();
  t.after(telegram.close);
  const { context, expire } = contextOf({ TELEGRAM_API_ROOT: telegram.apiRoot, TELEGRAM_BOT_TOKEN: telegram.token });
  telegram.stall = ({ method }) => method === 'sendDocument';
  const findings = testPlatforms({ features: plainFeatures() }, context, ['telegram:7001']);
  await until('the upload', () => telegram.messages.length === 2);
  expire(43_000);
  assert.match(
    lines(await findings),
    /problem Telegram upload: No answer.*\nproblem .*time was up.*\nwarning .*remain/,
  );
  assert.deepEqual(
    telegram.messages.map(({ file }) => file?.name),
    ['steward-live-test.txt'],
  );
});

test('a rate limit is waited out, and a fall back to plain text or a failed delete is reported', async (t) => {
  const { slack, context } = await slackContext(t);
  const faults = new Map<string, unknown>([
    ['chat.postMessage', 'invalid_blocks'],
    ['chat.update', { status: 429, retryAfter: 1 }],
    ['chat.delete', 'cant_delete_message'],
  ]);
  slack.fail = ({ method }) => {
    const fault = faults.get(method);
    faults.delete(method);
    return fault;
  };
  const report = lines(await testPlatforms({ features: plainFeatures() }, context, ['slack:U01OWNER']));
  assert.match(report, /^warning Slack post: .*plain text.*invalid_blocks.*\nok Slack stream/);
  assert.match(report, /problem Slack clean-up: 1 test message could not be deleted: .*cant_delete_message/);
  assert.equal(slack.messages.length, 1);
});

test('a model that never finishes is stopped at the time limit', async (t) => {
  const model = await startAnthropic();
  t.after(model.close);
  model.respond = () => ({ text: ['Let me', new Promise(() => {})] });
  const { context, expire } = contextOf({ ANTHROPIC_API_KEY: model.apiKey, ANTHROPIC_BASE_URL: model.url });
  const { dir } = scratch();
  const findings = testModels(
    context,
    planModelTests(
      dir,
      context.env,
      inspectSettings({ home: dir, features: plainFeatures() }).settings,
      context.messages,
    ),
  );
  await until('each model to be asked', () => model.requests.length === 3);
  expire(55_000);
  assert.equal(lines(await findings).match(/^problem .* tool call: No answer within 55 seconds/gm).length, 3);
});
