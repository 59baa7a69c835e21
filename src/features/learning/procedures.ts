// Proposes a skill for each memory entry that is really a procedure. Each is considered once, and stays in memory.
import { z } from 'zod';
import { erasureCount } from '../../core/agent/erasures.ts';
import { generateObject } from '../../core/budget/generate-object.ts';
import { TEAM_SCOPE } from '../../core/chat/audience.ts';
import { getState, setState } from '../../core/store/state.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { entriesIn, factFiles } from '../memory/index.ts';
import { HOW_TO_WRITE, loadSubmit } from '../skills/index.ts';

const CONSIDERED = 'procedures-considered';
const TRIGGER = 'a memory entry that is a procedure';
const MAX_AT_ONCE = 3;
/** Words that suggest steps. Filtering on them saves a model call for the many entries that are plain facts. */
const SEQUENCE =
  /\b(?:first|then|next|finally|afterwards?|before|after|steps?|how to|procedure|checklist|whenever|every time|each time)\b|(?:^|\s)[1-9][.)]\s|→|->|首先|然后|接着|最后|之前|之后|步骤|流程|每次|先|再/gi;

const TASK = `This is an entry in an assistant's memory. If it is really a procedure of several steps, write it as a skill, in its language; its particulars may stay. If it is a fact or a single rule, answer null.\n${HOW_TO_WRITE}`;
const ANSWER = z.object({
  skill: z.object({ name: z.string(), description: z.string(), body: z.string() }).nullable(),
});

export async function proposeProcedures(context: ClientContext, signal: AbortSignal): Promise<void> {
  const { client } = context;
  if (client.settings.tools.propose_skill === 'forbid') return;
  const considered = () => getState(client, CONSIDERED) ?? '';
  const entries = (['team', 'shared'] as const)
    .flatMap((audience) => entriesIn(client, audience, factFiles(client, audience)))
    .map(({ entry }) => entry)
    .filter(
      ({ id, text, meta }) => !meta.ended && (text.match(SEQUENCE)?.length ?? 0) >= 2 && !considered().includes(id),
    );
  for (const { id, text } of entries.slice(0, MAX_AT_ONCE)) {
    const { submit } = await loadSubmit();
    const erased = erasureCount(client);
    const question = { task: TASK, input: text, answer: ANSWER };
    const answer = await generateObject(context, { ...question, purpose: 'checkpoint', signal });
    if (!answer || erasureCount(client) !== erased) return;
    const submission = { trigger: TRIGGER, scope: TEAM_SCOPE, afterOutsideText: false, unprompted: true, signal };
    const outcome = answer.skill && (await submit(context, answer.skill, submission));
    if (outcome?.kind === 'returned')
      context.log.warn({ client: client.id }, 'a procedure from memory did not pass its gates');
    setState(client, CONSIDERED, `${considered()} ${id}`.trim());
  }
}
