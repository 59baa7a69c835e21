// Erases from what schedules hold: their notes and prompts, and the copies in their firings.
import { endGrants } from '../approvals/grants.ts';
import type { Audience } from '../base/audience.ts';
import { scheduleWording } from '../base/wording/schedules.ts';
import type { Client } from '../clients/client.ts';
import type { Matcher } from '../memory/matcher.ts';
import { updateFiring } from '../schedules/firings.ts';
import { pauseAndTell } from '../schedules/results.ts';
import { allSchedules, updateSchedule } from '../schedules/schedules.ts';
import { getConversation } from '../store/conversations.ts';
import { firings, type Plan } from '../store/schedule-schema.ts';
import { stopWork } from './runs.ts';

/** Call it inside a transaction. */
export function scrubSchedules(client: Client, matcher: Matcher, reaches: (audience: Audience) => boolean): void {
  const reached = ({ plan }: { plan: Plan }) => reaches(plan.origin.audience) || reaches(plan.destination.audience);
  const scrubbed = (plan: Plan): Plan => ({ ...plan, ...matcher.scrub({ name: plan.name, prompt: plan.prompt }) });

  for (const schedule of allSchedules(client).filter(reached)) {
    const { plan, note, noteSources } = schedule;
    // The rest of a note may say the same in other words.
    if (matcher.touches([note, noteSources])) updateSchedule(client, schedule, { note: null, noteSources: [] });
    updateSchedule(client, schedule, { plan: scrubbed(plan) });
    if (!matcher.matches(plan.prompt)) continue;
    // What is left of it is not what anyone approved.
    endGrants(client, schedule.id);
    if (schedule.state === 'active')
      pauseAndTell(client, schedule, scheduleWording[client.settings.language].promptErased);
  }
  for (const firing of client.db.select().from(firings).all().filter(reached)) {
    const { plan, material, unread, detail } = firing;
    if (!matcher.touches([plan.name, plan.prompt, material, unread, detail])) continue;
    if (firing.state === 'running' && firing.conversation && matcher.matches(plan.prompt))
      stopWork({ client, conversation: getConversation(client, firing.conversation) });
    updateFiring(client, firing, { plan: scrubbed(plan), ...matcher.scrub({ material, unread, detail }) });
  }
}
