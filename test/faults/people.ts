// The soak's people: they write on both platforms, and decide the cards.
import fs from 'node:fs';
import { CLIENTS, marksIn } from './oracle.ts';

const [LEAD, STAFF] = ['U0LEAD', 'U0STAFF'];
const PRESS_AGAIN_MS = 2000;
const range = (length, from) => Array.from({ length }, (_, index) => from + index);

export const TEAMS = CLIENTS.map((client, index) => ({
  client,
  channel: `C0${client.toUpperCase()}`,
  groups: range(10, -1000 * (index + 1)),
  members: range(20, 10_000 * (index + 1)),
  approver: 7000 + index,
}));

export const clientAt = (place) =>
  TEAMS.find(({ channel, groups, members, approver }) => [channel, approver, ...groups, ...members].includes(place))
    ?.client;

export const homeFiles = () =>
  Object.fromEntries(
    TEAMS.flatMap(({ client, channel, groups, members, approver }) => [
      [`clients/${client}/voice.md`, `Write as voice-${client}-0 does.\n`],
      [
        `clients/${client}/client.yaml`,
        JSON.stringify({
          channels: [`slack:${channel}`, ...groups.map((id) => `telegram:${id}`)],
          members: members.map((id) => `telegram:${id}`),
          approvers: [`slack:${LEAD}`, `telegram:${approver}`],
          // Each kill charges the calls in flight at their greatest cost.
          budget: { daily_usd: 10_000 },
        }),
      ],
    ]),
  );

export function people({ slack, telegram, home, random, noise }) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const asked = [];
  const threads = new Map(CLIENTS.map((client) => [client, []]));
  const cards = new Map();

  const effects = () =>
    CLIENTS.map((client) => home.path(`clients/${client}/workspace/effects.log`))
      .filter((file) => fs.existsSync(file))
      .flatMap((file) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean));

  function write() {
    const { client, channel, groups, members } = pick(TEAMS);
    const id = `${client}-${asked.length + 1}`;
    // The first of each kind comes early, so that a short soak has them all.
    const kinds = ['approve', 'approve', 'approve', 'reject', 'delegate', 'delegate', 'schedule'];
    const kind = kinds[asked.length % 100] ?? 'ask';
    const text = `${kind}-${id}`;
    const recent = threads.get(client);
    const inThread = (thread?) => {
      const { ts } = slack.mention(STAFF, channel, text, thread);
      return `${channel}/${thread ?? ts}`;
    };
    const inTopic = (group, topic) => telegram.mention(members[0], group, text, { topic }) && `${group}/${topic}`;
    const [inSlack, how] = [random() < 0.5, random()];
    let place;
    if (kind === 'ask' && how < 0.3 && recent.length) {
      // Perhaps while that conversation is at work, or waits for a card.
      const [where, thread] = pick(recent.slice(-8)).split('/');
      place = where === channel ? inThread(thread) : inTopic(Number(where), Number(thread));
    } else if (!inSlack && kind === 'ask' && how < 0.7) place = `${telegram.dm(pick(members), text).chat}/`;
    else {
      place = inSlack ? inThread() : inTopic(pick(groups), 1_000_000 + asked.length);
      recent.push(place);
    }
    asked.push({ id, kind, place });
  }

  /** A button that is still there is pressed again. If the call may have run, they look before they decide. */
  function decide() {
    for (const message of [...slack.messages, ...telegram.messages]) {
      const button = message.buttons.find(({ label }) => label === 'Approve');
      if (!button) continue;
      const mark = marksIn(message.text).find((one) => one.startsWith('effect-'));
      const key = button.action_id ?? button.data;
      if (!cards.has(key)) cards.set(key, { at: Date.now() - PRESS_AGAIN_MS / 2, mark });
      const card = cards.get(key);
      if (card.settled || Date.now() - card.at < PRESS_AGAIN_MS) continue;
      card.inDoubt = message.text.includes('may have taken effect');
      const unwanted = mark && asked[Number(mark.split('-')[2]) - 1].kind === 'reject';
      card.label ??= unwanted || (card.inDoubt && effects().includes(mark)) ? 'Reject' : 'Approve';
      card.at = Date.now();
      // An unconfirmed copy on Telegram keeps its buttons for good.
      card.settled = telegram.messages.some(
        (one) => !message.ts && one.id > message.id && one.text.includes('Decided by') && one.text.includes(mark),
      );
      for (let presses = noise() < 0.3 ? 2 : 1; presses > 0; presses--) {
        if (message.ts) slack.press(LEAD, message, card.label);
        else
          telegram.press(TEAMS.find(({ client }) => client === clientAt(message.chat)).approver, message, card.label);
      }
    }
  }

  return { asked, cards, effects, write, decide };
}
