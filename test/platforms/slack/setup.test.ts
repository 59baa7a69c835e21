import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkSlack } from '../../../src/platforms/slack/doctor.ts';
import { slackManifest } from '../../../src/platforms/slack/manifest.ts';
import { startSlack } from '../../fakes/slack.ts';

test('the manifest is for Socket Mode unless there is a public address', () => {
  const socket: any = slackManifest({});
  assert.equal(socket.settings.socket_mode_enabled, true);
  assert.deepEqual(
    socket.features.slash_commands.map(({ command }) => command),
    ['/remember', '/skills', '/steward'],
  );
  for (const publicUrl of ['https://bot.example/', 'https://bot.example/slack/events']) {
    const { settings, features }: any = slackManifest({ name: 'Ada', publicUrl });
    const urls = [settings.event_subscriptions.request_url, settings.interactivity.request_url];
    urls.push(...features.slash_commands.map(({ url }) => url));
    assert.deepEqual([...new Set(urls), settings.socket_mode_enabled], ['https://bot.example/slack/events', false]);
  }
  assert.throws(() => slackManifest({ publicUrl: 'bot.example' }), /https/);
});

test('the doctor names the fix for each problem', async (t) => {
  const slack = await startSlack();
  t.after(slack.close);
  const { botToken, appToken, apiUrl } = slack;
  const advice = async (changes = {}) => {
    const findings = await checkSlack({ botToken, appToken, apiUrl, ...changes }, ['slack:C1', 'telegram:1']);
    return findings.flatMap(({ level, detail, fix }) => (level === 'ok' ? [] : `${detail}: ${fix}`)).join('\n');
  };
  assert.equal(await advice(), '');
  assert.match(await advice({ botToken: 'xoxb-old' }), /invalid_auth: Set SLACK_BOT_TOKEN/);
  assert.match(await advice({ botToken: appToken }), /not a bot token/);
  assert.match(await advice({ appToken: 'xapp-old' }), /invalid_auth: .*connections:write/);
  assert.match(await advice({ appToken: undefined }), /neither/);
  slack.scopes = slack.scopes.filter((scope) => scope !== 'users:read');
  slack.channels.set('C1', { is_member: false });
  assert.match(await advice(), /missing users:read.*reinstall.*\n.*not in #c1: Type \/invite @steward/);
  slack.fail = () => 503;
  assert.match(await advice(), /503: Check the network/);
});
