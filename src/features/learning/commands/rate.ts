// `!rate` gives the last answer a thumbs-up or thumbs-down, for platforms without reactions.

import type { Vote } from '../../../core/chat/events.ts';
import { commandPrefix } from '../../../core/chat/platforms.ts';
import { describeBadArguments } from '../../../core/commands/arguments.ts';
import type { Command } from '../../../core/commands/command.ts';
import { lastAnsweredRun } from '../../../core/commands/last-answered.ts';
import { outcomeMessages } from '../outcomes/messages.ts';
import { addFeedback, clearVotes } from '../outcomes/record.ts';

const VOTES: [Vote | 'clear', RegExp][] = [
  ['up', /^(up|good|\+1|:\+1:|👍\p{Emoji_Modifier}?|好|赞)$/iu],
  ['down', /^(down|bad|-1|:-1:|👎\p{Emoji_Modifier}?|差|不好)$/iu],
  ['clear', /^(clear|撤销)$/i],
];

export const rateCommand: Command = {
  name: 'rate',
  usage: { '': 'up|down|clear' },
  description: { en: 'Rate the last answer: up, down or clear', zh: '评价上一条回答：好、差或撤销' },
  guests: true,
  run(context) {
    const { client, event } = context;
    const messages = outcomeMessages[client.settings.language];
    const [kind] = VOTES.find(([, pattern]) => pattern.test(event.args.trim())) ?? [];
    const mark = commandPrefix(client, event.place.channel);
    if (!kind)
      return event.args.trim()
        ? describeBadArguments(context.command, event.args, mark, client.settings.language)
        : messages.howToRate(mark);
    const run = lastAnsweredRun(context);
    if (!run) return messages.nothingToRate;
    if (kind === 'clear') clearVotes(client, run, event.sender.id);
    else addFeedback(client, { run, person: event.sender.id, source: 'command', kind });
    return messages.rated[kind];
  },
};
