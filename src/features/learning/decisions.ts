import type { Library } from '../../core/clients/client.ts';
import { postedCards } from '../../core/decisions/cards.ts';
import type { DecisionHooks } from '../../core/decisions/hooks.ts';
import type { DecisionKind } from '../../core/decisions/kind.ts';
import type { Draft } from '../schedules/index.ts';
import { mayChange, withSkillsContext } from '../skills/index.ts';
import { addFeedback } from './outcomes/record.ts';

const regressionCards = postedCards((topic) => topic.startsWith('setback:'));

/** Roll back or keep a version that does worse. After the verdict, `o` names the client's own library and `s` the shared one. */
export const regressionDecision: DecisionKind<Library> = {
  verbs: ['skill'],
  subjects: /^(revert|keep):/,
  cards: regressionCards,
  shared: { cards: regressionCards },
  load: ({ client, subject }) => (/^\w+:o/.test(subject) ? client.library : client.library.parent),
  mayDecide: ({ client, by }, library) => mayChange(client, by.id, library),
  resolve: (press, library) =>
    withSkillsContext(press, async (context) =>
      (await import('./outcomes/regression.ts')).pressRegression(context, library, press.subject),
    ),
};

/** Stops an evolution, which spends the client's money whichever library its skill is in. */
export const stopEvolutionDecision: DecisionKind<{ job: string }> = {
  verbs: ['skill'],
  subjects: /^halt:/,
  load: ({ subject }) => ({ job: subject.split(':')[1] ?? '' }),
  mayDecide: ({ client, by }) => mayChange(client, by.id, client.library),
  resolve: (press, { job }) =>
    withSkillsContext(press, async (context) => (await import('./commands/evolve.ts')).pressStop(context, job)),
};

export const countDeclinedDraft: DecisionHooks['proposalDeclined'] = (client, { id, kind, payload }, by) => {
  const run = kind === 'draft' && (payload as Draft).run;
  if (run) addFeedback(client, { run, person: by.id, source: id, kind: 'rejection' });
};
