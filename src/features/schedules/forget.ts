// `/forget` for schedules: their notes and prompts, and the copies in their firings.

import { stopWork } from '../../core/agent/runs.ts';
import { type ErasureContext, type ForgetPart, recordQuote, scanFor } from '../../core/data/forget.ts';
import { endGrants } from '../../core/decisions/grants.ts';
import { changeMatching, readMatching } from '../../core/store/batches.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { updateFiring } from './firings.ts';
import { messagesOf } from './messages.ts';
import { pauseAndNotify } from './results.ts';
import { scopeOf, updateSchedule } from './schedules.ts';
import { firings, type Plan, schedules } from './tables.ts';

async function scrubSchedules(erasing: ErasureContext): Promise<void> {
  const { client, matcher, reaches } = erasing;
  const isInScope = ({ plan }: { plan: Plan }) => reaches(plan.origin.audience) || reaches(plan.destination.audience);
  const scrubbed = (plan: Plan): Plan => ({ ...plan, ...matcher.scrub({ name: plan.name, prompt: plan.prompt }) });

  await changeMatching(client, schedules, scanFor(erasing, 'plan', 'note', 'note_sources'), (schedule) => {
    if (!isInScope(schedule)) return;
    const { plan, note, noteSources } = schedule;
    // Drop the whole note, since the rest may paraphrase the erased text.
    if (matcher.touches([note, noteSources])) updateSchedule(client, schedule, { note: null, noteSources: [] });
    updateSchedule(client, schedule, { plan: scrubbed(plan) });
    if (!matcher.matches(plan.prompt)) return;
    // Nobody approved the shortened prompt.
    endGrants(client, schedule.id);
    if (schedule.state === 'active') pauseAndNotify(client, schedule, messagesOf(client).promptErased);
  });
  await changeMatching(client, firings, scanFor(erasing, 'plan', 'material', 'unread', 'detail'), (firing) => {
    if (!isInScope(firing)) return;
    const { plan, material, unread, detail } = firing;
    if (!matcher.touches([plan.name, plan.prompt, material, unread, detail])) return;
    if (firing.state === 'running' && firing.conversation && matcher.matches(plan.prompt))
      stopWork({ client, conversation: getConversation(client, firing.conversation) });
    updateFiring(client, firing, { plan: scrubbed(plan), ...matcher.scrub({ material, unread, detail }) });
  });
}

export const forget: ForgetPart = {
  find: (query, found) =>
    readMatching(query.client, schedules, scanFor(query, 'plan', 'note'), (rows) => {
      for (const { id, plan, note } of rows) {
        recordQuote(query, found, id, [plan.name, plan.prompt], plan.origin.audience);
        recordQuote(query, found, id, note, scopeOf(plan).audience);
      }
    }),
  instructions: scrubSchedules,
};
