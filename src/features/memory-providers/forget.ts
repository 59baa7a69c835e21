// `/forget` at a memory provider: the spaces that may hold the words are retired, and filled again without them.
import { externalAudiences, type ForgetPart, reachOf } from '../../core/data/forget.ts';
import { Matcher } from '../../core/data/matcher.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { askProvider, PROVIDER_MARK, withoutKnown } from './read.ts';
import { allSpaces, namesOf, retireSpaces, spacesHolding, withhold } from './spaces.ts';

const MAX_HITS = 30;

export const forget: ForgetPart = {
  async preview({ client, matcher, audiences }, context) {
    const messages = providerMessages[client.settings.language];
    const answer = await askProvider(context, context.scope, context.event.args, { audiences, limit: MAX_HITS });
    const hits = answer.hits.filter(({ text }) => matcher.matches(text));
    return (matches) => {
      const { owners, rows, entries } = matches;
      // If the words are also stored locally, erasing them here keeps them out of the rebuilt space.
      const external =
        answer.failed && owners.length + hits.length === 0
          ? audiences.map((audience) => ({ audience }))
          : hits.map(({ audience, source }) => (owners.includes(audience) ? { audience } : { audience, source }));
      const onlyThere = withoutKnown({ ...answer, hits }, [...rows, ...entries]).hits;
      const rebuilt = namesOf(spacesHolding(client, externalAudiences(matches, external)));
      const retired = spacesHolding(client, audiences).filter(({ state }) => state === 'retired');
      return {
        external,
        lines: onlyThere.map(({ text }) => ({ label: `**${answer.name}** · ${messages.label}`, text })),
        elsewhere: [answer.failed && messages.notSearched(answer.name), rebuilt && messages.willRebuild(rebuilt)],
        ifNothing: [retired.length > 0 && messages.pending(namesOf(retired))],
      };
    };
  },
  async external({ client, person, until, external, eraseQuotes, result }) {
    if (allSpaces(client).length === 0) return;
    // A provider's hit may paraphrase the words, so all its hits are erased from transcripts.
    await eraseQuotes(new Matcher(PROVIDER_MARK), reachOf(external.audiences));
    client.commit(() => {
      for (const { audience, source } of external.matches) if (source) withhold(client, audience, source);
      const spaces = spacesHolding(client, external.audiences);
      // An erasure that is repeated after a restore notifies nobody.
      retireSpaces(client, spaces, until === undefined ? person : undefined);
      const messages = providerMessages[client.settings.language];
      if (spaces.length) result.pending.push(`${messages.pending(namesOf(spaces))} ${messages.willTell}`);
    });
  },
};
