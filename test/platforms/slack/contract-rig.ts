import { startSlack } from '../../fakes/slack.ts';

export const ids = {
  person: 'U1',
  group: 'C1',
  spellings: { C0123ABC: 'C0123ABC', u0123abc: 'U0123ABC' },
  invalid: ['general', '#general'],
};
export const maxLength = 12_000;

export async function start(t, clock) {
  const slack = await startSlack({ now: clock.now });
  t.after(slack.close);
  slack.guests.add('U2');
  return {
    env: { SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken, SLACK_API_URL: slack.apiUrl },
    wrongEnv: { SLACK_BOT_TOKEN: 'xoxb-old' },
    dm: (text) => slack.dm('U1', text),
    mention: (text) => slack.mention('U1', 'C1', text),
    mentionAsGuest: (text) => slack.mention('U2', 'C1', text),
    redeliver: slack.redeliver,
    withoutDelivery(write) {
      slack.offline = true;
      write();
      slack.offline = false;
    },
    acknowledged: () => slack.unacknowledged.size === 0,
    shown: () =>
      slack.messages.map(({ text, buttons, channel, ephemeralFor }) => ({
        text,
        labels: buttons.map(({ label }) => label),
        inGroup: channel === 'C1',
        onlyFor: channel === 'D1' ? 'U1' : ephemeralFor,
      })),
    press: (label) => slack.press('U1', slack.messages.at(-1), label),
  };
}
