import { until } from './wait.ts';

/**
 * The first new Slack message in the channel after `act`. A person's id as the channel means their DM.
 * Only that channel counts, because the bot also sends notices elsewhere in its own time.
 */
export function replyIn(slack, channel, what, act) {
  const where = channel.replace(/^U/, 'D');
  const earlier = new Set(slack.messages);
  act();
  return until(`a reply to ${what}`, () => slack.messages.find((one) => one.channel === where && !earlier.has(one)));
}
