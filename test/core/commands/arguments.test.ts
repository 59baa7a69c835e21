import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkArguments } from '../../../src/core/commands/arguments.ts';
import { commandMenu } from '../../../src/core/commands/registry.ts';
import { withTextCommand } from '../../../src/core/ingress/text-command.ts';
import { chatCommands, plainFeatures } from '../../support/features.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, LEAD, OPERATOR, STAFF, TG } from '../../support/world.ts';

test('every command says what it takes, and a word too many is refused by name', () => {
  const names = chatCommands().map(({ name }) => name);
  assert.deepEqual(names, [...new Set(names)]);
  for (const command of chatCommands()) {
    const { name, usage: forms = { '': '' } } = command;
    for (const [verb, usage] of Object.entries(forms).filter(([, one]) => !one.includes('…'))) {
      const args = `${verb} ${usage.replace(/\S+/g, 'x')}`;
      assert.equal(checkArguments(command, args, '!', 'en'), undefined);
      assert.match(checkArguments(command, `${args} stray`, '!', 'en'), new RegExp(`"stray". Usage: \`!${name}`));
    }
  }
});

test('the marks of a Chinese keyboard start every command, and no ordinary sentence', () => {
  const features = plainFeatures();
  const read = (text, direct = true): any => withTextCommand(features, { kind: 'message', text, direct } as any);
  const wide = (text) => text.replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
  for (const { name } of commandMenu(features, 'zh'))
    for (const text of [`！${name}`, `／${name}`, `、${name}`, `　！　${name}　`, `！${wide(name)}`])
      assert.equal(read(text).name, name, text);
  assert.equal(read('！remember　每月一号，寄发票').args, '每月一号，寄发票');
  assert.equal(read('！remember每月一号').args, '每月一号');
  for (const text of ['！太好了', '！！！', '！new品上市了', '！why不行', '！ new ideas', '！OK 就这样'])
    assert.equal(read(text).kind, 'message', text);
  assert.equal(read('／help', false).kind, 'message');
});

test('through the bot: arguments are used or refused, and usage all shows only what the sender may see', async (t) => {
  const world = await createWorld(t);
  async function reply(user, text, channel = ACME): Promise<any> {
    const before = world.slack.messages.length;
    world.slack.mention(user, channel, text);
    return until(`a reply to ${text}`, () => world.slack.messages.slice(before).find((one) => one.text !== text));
  }
  await world.ask('hello');
  await world.ask('hello', { channel: GLOBEX });
  await world.settle();
  for (const [text, expected] of [
    ['！help', /These commands cost nothing/],
    ['!help', /cost nothing:\W+!help.*!files.*!dashboard.*!whoami/s],
    ['!help skills', /!skills promote ID.*!skills evolve NAME/],
    ['!help usage', /Usage: `!usage` · `!usage all`/],
    ['!help nonsense', /cannot use "nonsense"/],
    ['!client help', /Usage: .*!client new/],
    ['!client globex', /cannot use "globex"/],
    ['!usage week', /cannot use "week". Usage/],
    ['!whoami really', /cannot use "really"/],
    ['!memory wipe', /cannot use "wipe"/],
    ['!rate down badly', /cannot use "badly"/],
    ['!approve 1a2b3c but not yet', /cannot use "but not yet"/],
    ['!stop now', /Nothing is running here.*cannot use "now"/s],
    ['!usage all', /Only the client's approvers and operators/],
  ] as const)
    assert.match((await reply(STAFF, text)).text, expected);

  const all = await reply(OPERATOR, '！usage　all');
  assert.match(all.text, /^(?=.*acme.*\$0\.\d*[1-9])(?=.*globex).*Total/is);
  assert.equal(all.ephemeralFor, OPERATOR);
  const own = (await reply(LEAD, '!usage all')).text;
  assert.match(own, /acme/i);
  assert.doesNotMatch(own, /globex/i);

  world.telegram.dm(TG.member, '！help');
  await world.sees('/whoami');
  assert.equal(world.requests().length, 2);
});
