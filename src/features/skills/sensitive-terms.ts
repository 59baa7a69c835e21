import { type Audience, privateOwner, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Conversation } from '../../core/store/conversations.ts';
import { recentHistory } from '../../core/store/history.ts';
import { TERMINAL } from '../../core/util/ids.ts';
import { withoutComments } from '../../core/util/text.ts';
import { allFiles, entriesIn, readIdentity, VOICE_FILES } from '../memory/index.ts';
import { activeSkills } from './library.ts';
import type { Submission } from './submit.ts';

const MAX_ROWS = 200;

/** What a skill written in this conversation could give away: of the client, and of one person's DM. */
export function sensitiveTermsOf(client: Client, scope: Scope, conversation?: Conversation): Submission['particulars'] {
  const memoryOf = (audience: Audience) =>
    entriesIn(client, audience, allFiles(client, audience)).map(({ entry }) => entry.text);
  const rows = conversation ? recentHistory(client, conversation, MAX_ROWS) : [];
  const people = rows.flatMap(({ person, speaker }) => (person && person !== TERMINAL ? [speaker] : []));
  const identity = (['AGENTS.md', ...VOICE_FILES] as const).map((file) => withoutComments(readIdentity(client, file)));
  const ownSkills = activeSkills(client).filter(({ own, name }) => own && conversation?.skills.includes(name));
  const isPrivate = (audience: Audience) => privateOwner(audience) !== undefined;
  return {
    client: {
      client: [client.settings.name, client.id],
      people: [...new Set(people)],
      facts: [...identity, ...memoryOf('shared'), ...memoryOf('team')],
      conversation: rows
        .filter(({ kind, untrusted }) => kind !== 'answer' && (kind !== 'tool' || untrusted))
        .map(({ text }) => text)
        .concat(ownSkills.map(({ body }) => body)),
    },
    private: {
      client: [],
      people: [],
      facts: visibleAudiences(scope).filter(isPrivate).flatMap(memoryOf),
      conversation: [],
    },
  };
}
