// Code catches a near copy. For the rest, search finds the likeliest skills and the judge model decides.
import path from 'node:path';
import { z } from 'zod';
import { generateObject, type ModelCaller, type ObjectRequest } from '../../core/budget/generate-object.ts';
import type { Scope } from '../../core/chat/audience.ts';
import type { Library } from '../../core/clients/client.ts';
import { searchCatalog } from '../../core/search/catalog/search.ts';
import type { Search } from '../../core/search/search.ts';
import { likenessTo, NEAR_COPY } from '../../core/util/similarity.ts';
import { clip } from '../../core/util/text.ts';
import { parseBundle } from './bundle.ts';
import { versionOf } from './ledger.ts';
import { activeSkills } from './library.ts';
import { candidatesIn } from './staging.ts';
import { mayUse } from './visibility.ts';

export interface SkillText {
  name: string;
  description: string;
  body: string;
}

export interface Known extends SkillText {
  state: 'active' | 'staged' | 'rejected';
  library: Library;
  metadata: Record<string, string>;
}

export const CANDIDATES_JUDGED = 8;

/** Everything that this client could already have, or has turned down. Never another client's skills or candidates. */
export function knownSkills({ client }: ModelCaller, scope: Scope): Known[] {
  const { library } = client;
  const shared = library.parent;
  const active = activeSkills(client).map(
    ({ folder, description, body, metadata, own }): Known => ({
      name: path.basename(folder),
      description,
      body,
      metadata,
      state: 'active',
      library: own ? library : shared,
    }),
  );
  const proposed = [library, shared].flatMap((holder) =>
    candidatesIn(holder, ['staged', 'deferred', 'rejected'])
      .filter((one) => mayUse(client, scope, holder, one))
      .map(({ name, hash, state }): Known => {
        const { description, body, metadata } = parseBundle(versionOf(holder, hash), name);
        return {
          name,
          description,
          body,
          metadata,
          state: state === 'rejected' ? 'rejected' : 'staged',
          library: holder,
        };
      }),
  );
  return [...active, ...proposed].filter(
    (one) => !scope.clientFacing || (one.metadata.audience !== 'team' && !client.namesAnotherClient(quoteSkill(one))),
  );
}

export const sameText = (a: SkillText, b: SkillText): boolean =>
  a.body.trim() === b.body.trim() && a.description === b.description;

/** A revision is a copy only if it is the very same text, since one changed word can be the whole point. */
export function nearCopy(draft: SkillText, known: Known[], revises: boolean): Known | undefined {
  const likeness = likenessTo(draft.body);
  return known.find((one) =>
    revises ? one.name === draft.name && sameText(one, draft) : likeness(one.body) >= NEAR_COPY,
  );
}

export const quoteSkill = ({ name, description, body }: SkillText, limit = 20_000): string =>
  `name: ${name}\ndescription: ${description}\n${clip(body, limit)}`;

const TASK = `You guard a library of skills against duplicates. Compare the proposed skill with the existing ones, by purpose and not by wording.
- covered: an existing skill already does this job and the proposal adds nothing that matters, or people have rejected the same idea.
- overlap: an existing skill has the same job, and the proposal adds or corrects something.
- new: it has a job of its own. Sharing a subject or a tool is no overlap.
"reason" says in one sentence how it differs from the nearest. "client_specific" is true if the proposal holds the names, figures or affairs of one particular company or person; a well-known product is none.
If the live version is given, the proposal revises it. Then judge only what it changes: it is covered only if an existing one makes the same change.`;

const ANSWER = z.object({
  verdict: z.enum(['new', 'covered', 'overlap']),
  nearest: z.string().nullish().describe('the name of an existing skill'),
  reason: z.string(),
  client_specific: z.boolean(),
});

export interface Verdict extends Omit<z.infer<typeof ANSWER>, 'nearest' | 'verdict'> {
  /** Absent if the judge named a skill that it was not shown. */
  verdict?: z.infer<typeof ANSWER>['verdict'];
  nearest?: Known;
}

/** Undefined if the judge failed. */
export async function judgeDraft(
  asker: ModelCaller & { search: Search },
  draft: SkillText,
  live: Known | undefined,
  others: Known[],
  aside: ObjectRequest,
): Promise<Verdict | undefined> {
  const likeliest = await searchCatalog(others, `${draft.name}: ${draft.description}`, {
    embedder: asker.search.embedder,
    limit: CANDIDATES_JUDGED,
  });
  const input = [
    `# Proposed\n${quoteSkill(draft)}`,
    ...(live ? [`# Live version\n${quoteSkill(live)}`] : []),
    ...likeliest.map((one) => `# Existing (${one.state})\n${quoteSkill(one, live ? undefined : 2500)}`),
  ].join('\n\n');
  const answer = await generateObject(asker, {
    ...aside,
    role: 'judge',
    purpose: 'skill check',
    task: TASK,
    input,
    answer: ANSWER,
  });
  const named = likeliest.filter(({ name }) => name === answer?.nearest);
  const nearest = named.find(({ state }) => state === 'active') ?? named[0];
  return answer && { ...answer, nearest, verdict: nearest || answer.verdict === 'new' ? answer.verdict : undefined };
}
