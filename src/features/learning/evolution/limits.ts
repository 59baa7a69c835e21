// What a variant may not do, as far as code can tell. Only its body is new, so its description, needs and files stay.

import { and, isNotNull, ne } from 'drizzle-orm';
import { TEAM_SCOPE } from '../../../core/chat/audience.ts';
import type { Client, Library } from '../../../core/clients/client.ts';
import { history } from '../../../core/store/client-schema.ts';
import { TERMINAL } from '../../../core/util/ids.ts';
import { oneLine } from '../../../core/util/text.ts';
import {
  type Bundle,
  type Failure,
  loadSubmit,
  parseBundle,
  permissionsOf,
  sectionsOf,
  textOf,
} from '../../skills/index.ts';
import type { Subject, Version } from '../trials/scratch.ts';
import { sourcesOf } from './reflect.ts';

export interface Limits {
  /** Other clients, or this client's own people, can read the skill, so it may hold none of the client's details. */
  general: boolean;
  /** `why` is for the variant's author. */
  broken(variant: Bundle): { failure: Failure; why: string } | undefined;
}

/** The client's people, and what its training cases say. */
function termsInCases(client: Client, training: Subject[]) {
  const speakers = client.db
    .selectDistinct({ name: history.speaker })
    .from(history)
    .where(and(isNotNull(history.person), ne(history.person, TERMINAL)))
    .all();
  const conversation = training
    .filter(({ shipped }) => !shipped)
    .flatMap(({ case: one }) => [
      one.request,
      ...(one.earlier ?? []).map(({ person }) => person),
      ...(one.criteria ?? []),
      ...sourcesOf(one),
    ]);
  return { people: speakers.map(({ name }) => name), conversation };
}

export async function limitsOf(client: Client, library: Library, version: Version, training: Subject[]) {
  const { barsTo, leakOf, sensitiveTermsOf } = await loadSubmit();
  const { name, bundle } = version;
  const live = parseBundle(bundle, name);
  const general = !library.parent || live.metadata.audience !== 'team';
  const particulars = sensitiveTermsOf(client, TEAM_SCOPE);
  Object.assign(particulars.client, termsInCases(client, training));
  const permitted = permissionsOf(bundle, textOf(bundle));
  const trigger = (body: string) => oneLine(sectionsOf(body)['When to use'] ?? '');
  return {
    general,
    broken(variant) {
      const draft = { ...parseBundle(variant, name), name };
      const bars = barsTo(client, draft, { particulars }, live);
      if (bars.length) return { failure: 'gates', why: bars.join(' ') };
      if (trigger(live.body) && trigger(draft.body) !== trigger(live.body))
        return { failure: 'purpose', why: 'It changed "When to use".' };
      const added = permissionsOf(variant, textOf(variant)).filter((one) => !permitted.includes(one));
      if (added.length) return { failure: 'permissions', why: `It ${added.join(', ')}, which the live one does not.` };
      if (general && leakOf(client, draft, { particulars }))
        return { failure: 'leak', why: "It held a client's names, figures or words." };
      return undefined;
    },
  } satisfies Limits;
}
