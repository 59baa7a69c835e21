// A thumb for the last answer, where there are no reactions.
import { and, desc, eq, sql } from 'drizzle-orm';
import type { Vote } from '../../../core/chat/events.ts';
import { refusal } from '../../../core/commands/arguments.ts';
import { type Command, type CommandContext, commandMark } from '../../../core/commands/command.ts';
import { history } from '../../../core/store/client-schema.ts';
import { platformOf } from '../../../core/util/ids.ts';
import { addFeedback, clearVotes } from '../outcomes/feedback.ts';
import { outcomeMessages } from '../outcomes/messages.ts';
import { runThatSaid } from '../outcomes/record.ts';

const VOTES: [Vote | 'clear', RegExp][] = [
  ['up', /^(up|good|\+1|:\+1:|👍\p{Emoji_Modifier}?|好|赞)$/iu],
  ['down', /^(down|bad|-1|:-1:|👎\p{Emoji_Modifier}?|差|不好)$/iu],
  ['clear', /^(clear|撤销)$/i],
];

export function lastAnswered({ client, event, scope }: CommandContext): string | undefined {
  const { channel, thread = '' } = event.place;
  const onSlack = platformOf(channel) === 'slack';
  if (onSlack && !event.direct && !event.inThread) return undefined;
  const here = and(eq(history.channel, channel), eq(history.thread, thread), eq(history.audience, scope.audience));
  const last = client.db
    .select({ run: history.run })
    .from(history)
    .where(and(here, eq(sql`+${history.kind}`, 'answer')))
    .orderBy(desc(history.id))
    .limit(1)
    .get();
  // A thread can hang from a schedule's result.
  return last || !onSlack ? (last?.run ?? undefined) : runThatSaid(client, channel, thread);
}

export const rateCommand: Command = {
  guests: true,
  run(context) {
    const { client, event } = context;
    const words = outcomeMessages[client.settings.language];
    const [kind] = VOTES.find(([, pattern]) => pattern.test(event.args.trim())) ?? [];
    const mark = commandMark(event.place.channel);
    if (!kind)
      return event.args.trim() ? refusal('rate', event.args, mark, client.settings.language) : words.howToRate(mark);
    const run = lastAnswered(context);
    if (!run) return words.nothingToRate;
    if (kind === 'clear') clearVotes(client, run, event.sender.id);
    else addFeedback(client, { run, person: event.sender.id, source: 'command', kind });
    return words.rated[kind];
  },
};
