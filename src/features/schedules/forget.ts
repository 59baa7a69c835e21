// Erases from what schedules hold: their notes and prompts, and the copies in their firings.

import { stopWork } from '../../core/agent/runs.ts';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { endGrants } from '../../core/decisions/grants.ts';
import { changeMatching } from '../../core/store/batches.ts';
import { getConversation } from '../../core/store/conversations.ts';
import { updateFiring } from './firings.ts';
import { scheduleMessages } from './messages.ts';
import { pauseAndTell } from './results.ts';
import { updateSchedule } from './schedules.ts';
import { firings, type Plan, schedules } from './tables.ts';

export async function scrubSchedules(
  client: Client,
  matcher: Matcher,
  reaches: (audience: Audience) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const holding = (...columns: string[]) => ({ columns, test: matcher.mayMatch, signal });
  const reached = ({ plan }: { plan: Plan }) => reaches(plan.origin.audience) || reaches(plan.destination.audience);
  const scrubbed = (plan: Plan): Plan => ({ ...plan, ...matcher.scrub({ name: plan.name, prompt: plan.prompt }) });

  await changeMatching(client, schedules, holding('plan', 'note', 'note_sources'), (schedule) => {
    if (!reached(schedule)) return;
    const { plan, note, noteSources } = schedule;
    // The rest of a note may say the same in other words.
    if (matcher.touches([note, noteSources])) updateSchedule(client, schedule, { note: null, noteSources: [] });
    updateSchedule(client, schedule, { plan: scrubbed(plan) });
    if (!matcher.matches(plan.prompt)) return;
    // What is left of it is not what anyone approved.
    endGrants(client, schedule.id);
    if (schedule.state === 'active')
      pauseAndTell(client, schedule, scheduleMessages[client.settings.language].promptErased);
  });
  await changeMatching(client, firings, holding('plan', 'material', 'unread', 'detail'), (firing) => {
    if (!reached(firing)) return;
    const { plan, material, unread, detail } = firing;
    if (!matcher.touches([plan.name, plan.prompt, material, unread, detail])) return;
    if (firing.state === 'running' && firing.conversation && matcher.matches(plan.prompt))
      stopWork({ client, conversation: getConversation(client, firing.conversation) });
    updateFiring(client, firing, { plan: scrubbed(plan), ...matcher.scrub({ material, unread, detail }) });
  });
}
