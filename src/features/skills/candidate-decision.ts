// The buttons on a candidate's card. A subject is `verdict:id`.
import type { Library } from '../../core/clients/client.ts';
import type { CardList, CardSource, DecisionKind } from '../../core/decisions/kind.ts';
import { buttonsOf, type Candidate, describeCandidate } from './card.ts';
import { withSkills } from './commands/register.ts';
import { skillMessages } from './messages.ts';
import { mayChange } from './permissions.ts';
import { openCandidates } from './staging.ts';

const libraryOf = ({ app, client }: CardSource): Library => (client ?? app).library;

const holds = (library: Library, subject: string): boolean =>
  openCandidates(library).some(({ id }) => id === subject.split(':')[1]);

const cards: CardList<Candidate> = {
  order: 1,
  pending: (source) => openCandidates(libraryOf(source)).filter(({ state }) => state === 'staged'),
  // Whoever may list a library's cards may also read all its candidates.
  visibleTo: () => true,
  render(candidate, source, viewer) {
    const library = libraryOf(source);
    const origin = source.client ?? viewer.findClient(candidate.client ?? '');
    const reader = origin && { client: origin, channel: viewer.person.id };
    return { text: describeCandidate(library, candidate, true, reader).text, buttons: buttonsOf(library, candidate) };
  },
};

export const candidateDecision: DecisionKind<Library> = {
  verbs: ['skill'],
  subjects: /^(promote|overrule|edit|reject|defer|reopen):/,
  cards,
  shared: { has: (app, subject) => holds(app.library, subject), cards },
  load: ({ client, subject }) =>
    [client.library, client.library.parent].find((library) => holds(library, subject)) ??
    skillMessages[client.settings.language].settled,
  mayDecide: ({ client, by }, library) => mayChange(client, by.id, library),
  resolve: (press) =>
    withSkills(press, async (context) =>
      (await import('./commands/run.ts')).pressCandidate(context, press.subject, press.event.input),
    ),
};
