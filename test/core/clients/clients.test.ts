import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, OPERATOR, STAFF, TG, textIn } from '../../support/world.ts';

const systemOf = (body) => JSON.stringify(body.system);

function terminalOf(world) {
  const shown = new Map();
  const chat = world.bot.terminal.attach(({ kind, id, message }) => kind === 'message' && shown.set(id, message.text));
  const texts = (part) => [...shown.values()].filter((text) => text.includes(part));
  return {
    texts,
    say: (text) => chat.send({ kind: 'message', text }),
    sees: (part) => until(part, () => texts(part)[0]),
  };
}

test('the prompt is layered, an edit applies at the next turn, and /remember and /skills call no model', async (t) => {
  const layers = ['AGENTS', 'voice', 'icp', 'positioning', 'visual-identity', 'memory/MEMORY'];
  const world = await createWorld(t, {
    files: {
      'SOUL.md': 'layer:SOUL',
      'user.md': 'layer:user',
      ...Object.fromEntries(layers.map((name) => [`clients/acme/${name}.md`, `layer:${name}`])),
      'skills/systems/report/SKILL.md': '---\nname: report\ndescription: layer:skill\n---\nUse five columns.\n',
    },
  });
  const { slack } = world;
  const { request: first, thread } = await world.ask('hello');
  const found = [...systemOf(first).matchAll(/layer:([\w/-]+)/g)].map(([, name]) => name);
  assert.deepEqual(found, ['SOUL', 'user', ...layers, 'skill']);
  assert.doesNotMatch(JSON.stringify(first), /five columns|Globex/);

  slack.command(STAFF, ACME, '/remember', 'invoices go out on the 1st');
  assert.match((await world.sees('Saved.')).text, /team for Acme/);
  slack.command(STAFF, ACME, '/skills');
  assert.match((await world.sees('Skills (1)')).text, /report/);
  slack.say(STAFF, ACME, '!skills show report', thread);
  assert.equal((await world.sees('five columns')).thread, thread);
  slack.command(STAFF, ACME, '/steward');
  assert.equal((await world.sees('!remember')).ephemeralFor, STAFF);
  assert.equal(world.requests().length, 1);

  const { request: second } = await world.ask('when?', { thread });
  assert.deepEqual([second.system, second.tools], [first.system, first.tools]);
  assert.match(JSON.stringify(second.messages.at(-1)), /invoices go out on the 1st/);
  world.home.write('clients/acme/voice.md', 'Now playful.');
  const { request: third } = await world.ask('again', { thread });
  assert.match(systemOf(third), /Now playful/);
  assert.match(textIn(third), /when\?/);
});

test('a DM waits for a choice of client, and nothing of one client follows a switch', async (t) => {
  const world = await createWorld(t);
  const { slack } = world;
  world.script({ text: 'Noted for the first.' });
  const root = slack.dm(OPERATOR, 'our margin is 41%');
  const question = await world.card('Which client', 'Acme');
  assert.match(question.text, /!client/);
  slack.press(OPERATOR, question, 'Acme');
  const reply = await world.sees('Noted for the first.');
  await world.ask('unrelated', { channel: OPERATOR });
  const branch = await world.ask('shorter', { channel: OPERATOR, thread: reply.ts });
  assert.match(textIn(branch.request), /41%.*Noted for the first.*shorter/);
  assert.doesNotMatch(textIn(branch.request), /unrelated/);

  slack.dm(OPERATOR, '!client GLOBEX');
  for (const thread of [undefined, root.ts, reply.ts]) {
    const { request } = await world.ask('what do you know?', { channel: OPERATOR, thread });
    assert.match(systemOf(request), /loud and quick/);
    assert.doesNotMatch(JSON.stringify(request), /41%|Noted|shorter|Acme/);
  }
});

test('what was answered or ignored stays so when the settings change and history is read again', async (t) => {
  const world = await createWorld(t);
  const { slack, home } = world;
  await world.ask('our margin is 41%');
  await world.ask('our margin is 42%', { channel: LEAD });
  const { ts: thread } = slack.mention(STAFF, 'C0NEW', 'anyone?');
  slack.say(STAFF, 'C0NEW', 'hello?', thread);
  slack.mention(GUEST, 'C0NEW', 'me too');
  assert.match((await world.sees('not mapped')).text, /slack:C0NEW/);
  await world.settle();

  home.write('clients/acme/client.yaml', 'name: Acme');
  const channels = [ACME, GLOBEX, 'C0NEW'].map((id) => `slack:${id}`);
  home.write(
    'clients/globex/client.yaml',
    JSON.stringify({ channels, members: `slack:${LEAD}`, guests: `slack:${GUEST}` }),
  );
  const mapped = await world.ask('mapped now', { channel: 'C0NEW' });
  assert.match(systemOf(mapped.request), /loud and quick/);
  const before = [slack.messages.length, world.requests().length];
  await world.stop();
  slack.calls.length = 0;
  await world.start();
  await until('history', () => slack.calls.some(({ params }) => params.channel === 'D0LEAD'));
  await world.settle();
  assert.deepEqual([slack.messages.length, world.requests().length], before);
  assert.deepEqual(
    world.client('globex').db.$client.prepare("select text from history where text like '%margin%'").all(),
    [],
  );
});

test('a bad edit keeps the last good settings, and the operator hears of it and of its repair', async (t) => {
  const world = await createWorld(t);
  const edit = (id, text) => {
    world.home.write(`clients/${id}/client.yaml`, text);
    world.clock.advance(2000);
  };
  edit('acme', `name: Acme\nchanels: [slack:${ACME}]\n`);
  const notice = await world.sees('was not applied');
  assert.equal(notice.channel, 'D0OPERATOR');
  assert.match(notice.text, /client\.yaml:2.*chanels/);
  await world.ask('still there?');
  edit('acme', `\uFEFFname: Acme\r\nguests:\r\nchannels:\r\n  Slack: ${ACME}\r\n`);
  await world.sees('valid again');
  edit('globex', `channels: [slack:${ACME}]`);
  await world.sees('globex/client.yaml:1');
  assert.match(systemOf((await world.ask('whose?')).request), /calm and exact/);
});

test('the terminal says once which client it talks to, and hears of a bad edit', async (t) => {
  const env = { SLACK_BOT_TOKEN: undefined, SLACK_APP_TOKEN: undefined, TELEGRAM_BOT_TOKEN: undefined };
  const world = await createWorld(t, { env });
  const chat = terminalOf(world);
  world.script({ text: 'One.' }, { text: 'Two.' });
  chat.say('hello');
  await chat.sees('One.');
  world.home.write('clients/aardvark/client.yaml', 'name: Aardvark');
  chat.say('again');
  await chat.sees('Two.');
  assert.deepEqual(chat.texts('/client'), ['Client: **Acme**. You can switch with `/client NAME`: acme, globex']);
  assert.match(systemOf(world.requests()[1]), /calm and exact/);
  world.home.write('steward.yaml', 'langauge: zh');
  world.clock.advance(2000);
  await chat.sees('langauge');
});

test("a client's language sets the bot's wording there, and Chinese may touch a command", async (t) => {
  const world = await createWorld(t, { acme: { language: 'zh' } });
  world.telegram.dm(TG.member, '/remember每月一号寄发票');
  await world.sees('已记住');
  assert.match(world.home.read(`clients/acme/memory/private/telegram-${TG.member}/MEMORY.md`), /^- 每月一号寄发票/);
  world.telegram.dm(TG.member, '！whoami');
  await world.sees('角色：成员');
  world.telegram.say(TG.member, TG.group, '/help');
  await world.sees('列出命令');
  world.slack.command(STAFF, GLOBEX, '/steward', 'help');
  await world.sees('List the commands');
  assert.equal(world.model.requests.length, 0);
});
