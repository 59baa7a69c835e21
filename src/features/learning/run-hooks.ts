// What learning takes from each run: the skills that it used, a case to replay, and when to look back on it.
import type { AgentHooks } from '../../core/agent/hooks.ts';
import { recordRun } from './cases/record.ts';
import { noteSkills, weighLater } from './outcomes/record.ts';
import { checkpointAfter, countToolCall } from './triggers.ts';

export const runHooks: Partial<AgentHooks> = {
  runStarted({ client, conversation }, run) {
    if (!conversation.brief?.dry) noteSkills(client, run, run.used);
  },
  callFinished(context, run, _call, { result }) {
    countToolCall(context);
    if (!context.conversation.brief?.dry) noteSkills(context.client, run, result.used ?? []);
  },
  runAnswered(context, run) {
    try {
      recordRun(context, run);
    } catch (error) {
      // The answer matters more.
      context.log.warn({ err: error, run: run.id }, 'a run could not be kept as a case');
    }
  },
  runEnded(context, run, ending) {
    weighLater(context.client, run);
    if (ending?.state === 'done' && !context.conversation.brief) checkpointAfter(context, run);
  },
};
