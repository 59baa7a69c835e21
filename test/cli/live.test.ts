import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOpenAi } from '../fakes/openai.ts';
import { startSlack } from '../fakes/slack.ts';
import { startTelegram } from '../fakes/telegram.ts';
import { steward } from '../support/cli.ts';
import { unusedPort } from '../support/http.ts';
import { until } from '../support/wait.ts';

const OPERATORS = 'operators: [slack:U01OWNER, telegram:7001, telegram:7002]\n';

/** Calls the tool, and then repeats its result. It reads either provider's request. */
function obedient({ messages }) {
  const code = /The code is (\d+)/.exec(JSON.stringify(messages))?.[1];
  return code ? { text: code } : { calls: [['get_code', { label: 'test' }]] as [string, unknown][] };
}

async function install(t, files) {
  const [cli, slack, telegram] = await Promise.all([steward(t, files), startSlack(), startTelegram()]);
  t.after(() => Promise.all([slack.close(), telegram.close()]));
  cli.model.respond = obedient;
  Object.assign(cli.env, {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    TELEGRAM_API_ROOT: telegram.apiRoot,
    TELEGRAM_BOT_TOKEN: telegram.token,
  });
  return { ...cli, slack, telegram };
}

const bySubject = (stdout: string) => Object.fromEntries(JSON.parse(stdout).map((one) => [one.subject, one]));
const callsTo = (fake, method: string) => fake.calls.filter((call) => call.method === method);

test('doctor --live makes every round trip beside a running bot, and leaves nothing behind', async (t) => {
  const { launch, start, slack, telegram, model } = await install(t, {
    'steward.yaml': OPERATORS,
    'clients/bolt/client.yaml': 'name: Bolt\nmodels: {judge: claude-sonnet-5-6}\n',
  });
  await start();
  await until('both connections', () => slack.sockets.size && callsTo(telegram, 'getUpdates').length);
  const connecting = () => [slack.sockets.size, callsTo(telegram, 'deleteWebhook').length];
  const before = connecting();
  let card;
  telegram.stall = ({ params }) => {
    if (params.reply_markup?.inline_keyboard.length) card = [telegram.messages.at(-1), connecting()];
    return false;
  };

  const doctor = launch(['doctor', '--live', '--json']);
  assert.equal(await doctor.status, 0, doctor.stdout);
  const found = bySubject(doctor.stdout);
  const steps = [
    ...['Slack', 'Telegram'].flatMap((name) =>
      ['post', 'stream', 'upload', 'card', 'clean-up'].map((step) => `${name} ${step}`),
    ),
    ...['claude-sonnet-5-6 (main, judge)', 'claude-opus-5-6 (judge)', 'claude-haiku-5-5 (helper)'].flatMap((name) => [
      `${name} tool call`,
      `${name} tool result`,
    ]),
  ];
  for (const step of steps) assert.equal(found[step]?.level, 'ok', `${step}: ${JSON.stringify(found[step])}`);
  assert.deepEqual([slack.messages, telegram.messages, telegram.refused, model.refused], [[], [], [], []]);
  assert.deepEqual([callsTo(slack, 'chat.update').length, callsTo(telegram, 'editMessageText').length], [2, 2]);
  assert.equal(callsTo(slack, 'files.delete').length, 1);
  assert.match(callsTo(telegram, 'sendDocument')[0].params.caption, /a file with a caption/);
  assert.deepEqual([card[0].chat, card[1]], [7001, before]);

  assert.equal(model.requests.length, 6);
  const announced = Number(/costs at most \$([\d.]+\d)/.exec(doctor.stderr)[1]);
  const spent = Number(/cost \$([\d.]+)/.exec(found.Cost.detail)[1]);
  assert.ok(spent > 0 && spent < announced, `${spent} of ${announced}`);

  for (const { label } of card[0].buttons) telegram.press(7001, card[0], label);
  await until('both answers', () => telegram.messages.length === 2);
  for (const { text } of telegram.messages) assert.equal(text, 'This button no longer does anything.');
});

test('a failed step has the words of the service and the fix, and the other steps go on', async (t) => {
  const provider = await startOpenAi(t);
  provider.keys.push('the-shared-key');
  const refusals = {
    poor: { status: 402, body: { error: { message: 'Insufficient Balance' } } },
    gone: { status: 404, body: { error: { message: 'The model gone does not exist' } } },
    abroad: { status: 403, body: { error: { message: 'Country, region, or territory not supported' } } },
    chatty: { text: 'I have no tools.' },
  };
  provider.respond = (body) => {
    if (body.model === 'deaf' && body.messages.at(-1).role === 'tool') return { text: 'Which code?' };
    return refusals[body.model] ?? obedient(body);
  };
  const { run, env, slack, telegram } = await install(t, {
    'steward.yaml': `${OPERATORS}providers:
  lab: {url: "${provider.url}", key: LAB_PASS}
  far: {url: "http://127.0.0.1:${await unusedPort()}/v1", free: true}
models: {main: lab/good, helper: lab/poor, judge: lab/gone, fallback: [lab/chatty, lab/deaf], choices: [far/away, lab/abroad]}
`,
    'clients/bolt/client.yaml': 'name: Bolt\n',
    'clients/bolt/.env': 'LAB_PASS=bolts-revoked-key\n',
  });
  env.LAB_PASS = 'the-shared-key';
  slack.fail = ({ method }) => method === 'files.getUploadURLExternal' && 'missing_scope';
  telegram.fail('sendMessage', { code: 403, description: "Forbidden: bot can't initiate conversation with a user" });

  const { status, stdout, stderr } = await run(['doctor', '--live', '--json']);
  const found = bySubject(stdout);
  for (const [subject, expected] of Object.entries({
    'Slack upload': /^problem .*missing_scope.* slack manifest/,
    'Slack card': /^ok/,
    'Slack clean-up': /^ok Deleted 2/,
    'Telegram post': /^problem .*can't initiate conversation.* telegram:7001.*press Start/,
    'Telegram stream': /^warning Not run, because the post failed/,
    'Telegram card': /^warning Not run, because the post failed/,
    'lab/good (main) tool result': /^ok/,
    "lab/good (main, bolt's own key) tool call": /^problem .*Incorrect API key.* LAB_PASS in clients\/bolt\/\.env/,
    'lab/poor (helper) tool call': /^problem .*Insufficient Balance.* Add credit/,
    'lab/poor (helper) tool result': /^warning Not run, because the tool call failed/,
    'lab/gone (judge) tool call': /^problem .*does not exist.* name a model/,
    'lab/chatty (fallback) tool call': /^problem .*no tool call.*I have no tools.* supports tool calls/,
    'lab/deaf (fallback) tool result': /^problem .*lacks the tool's result.*Which code/,
    'lab/abroad (choices) tool call': /^problem .*territory not supported.* HTTPS_PROXY/,
    'far/away (choices) tool call': /^problem .*ECONNREFUSED.* HTTPS_PROXY/,
  })) {
    const { level, detail, fix } = found[subject] ?? {};
    assert.match(`${level} ${detail} ${fix}`, expected, subject);
  }
  assert.deepEqual([status, slack.messages], [1, []]);
  assert.match(stderr, /lab\/good \(main\): no price is set.*far\/away \(choices\): free/s);
  assert.doesNotMatch(stdout + stderr, /bolts-revoked-key|the-shared-key/);
});

test('Ctrl-C still cleans up, and a platform with no operator is a problem, in Chinese too', async (t) => {
  const { launch, telegram, model } = await install(t, {
    'steward.yaml': 'language: zh\noperators: [telegram:7001]\n',
  });
  model.respond = () => new Promise(() => {});
  const doctor = launch(['doctor', '--live']);
  await until('the first message', () => callsTo(telegram, 'sendMessage').length);
  doctor.child.kill('SIGINT');
  assert.deepEqual([await doctor.status, telegram.messages], [1, []]);
  assert.match(doctor.stdout, /✓ Telegram 清理: 已删除/);
  assert.match(doctor.stdout, /✗ Slack 实测: .*\n.*steward init --operator slack:ID/);
  assert.match(doctor.stdout, /工具调用: 未完成，因为实测被中断了/);
});

test('init without a terminal names the live test, and neither sends nor spends', async (t) => {
  const { run, slack, telegram, model } = await install(t, { 'steward.yaml': OPERATORS });
  const { status, stderr } = await run(['init'], 'y\ny\n');
  assert.match(stderr, /steward doctor --live/);
  const sends = [...callsTo(slack, 'chat.postMessage'), ...callsTo(telegram, 'sendMessage')];
  assert.deepEqual([status, model.requests, sends], [0, [], []]);
});

test('init at a terminal offers the live test, and calls no model once its cost is declined', async (t) => {
  const { launch, env, slack, telegram, model } = await install(t, { 'steward.yaml': OPERATORS });
  env.NODE_OPTIONS = '--import=data:text/javascript,process.stdin.isTTY=process.stderr.isTTY=true';
  const init = launch(['init']);
  let answered;
  // Enter keeps each setting and declines the cost. A prompt is the only output that does not end its line.
  init.child.stderr.on('data', () => {
    const lines = init.stderr.split('\n');
    const prompt = lines.at(-1);
    if (lines.length === answered || !/[:\]] /.test(prompt)) return;
    answered = lines.length;
    init.child.stdin.write(prompt.includes('Test it live') ? 'y\n' : '\n');
  });
  assert.equal(await init.status, 0, init.stderr);
  assert.match(init.stderr, /costs at most.*Call the models\?.*✓ Slack upload.*chose not to call them.*Ready/s);
  assert.deepEqual([model.requests, slack.messages, telegram.messages], [[], [], []]);
});
