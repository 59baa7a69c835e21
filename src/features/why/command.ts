import { type Audience, audienceKind, visibleAudiences } from '../../core/chat/audience.ts';
import type { CommandContext } from '../../core/commands/command.ts';
import { lastAnswered } from '../../core/commands/last-answered.ts';
import { findConversation } from '../../core/store/conversations.ts';
import { getRun, latestRun, taskOf } from '../../core/store/runs.ts';
import { explainToGuest, explainToTeam } from './explain.ts';
import { whyMessages } from './messages.ts';
import { runRecord } from './run-record.ts';

export function runWhy(context: CommandContext): string {
  const { client, event, scope, role, toolbox } = context;
  const words = whyMessages[client.settings.language];
  const conversation = findConversation(client, event.place, scope);
  const latest = conversation && latestRun(client, conversation.id);
  // A failure is the last thing that was said, though history holds no answer for it.
  const run = latest?.state === 'failed' ? latest : (getRun(client, lastAnswered(context) ?? '') ?? latest);
  const task = run && (runRecord(client, taskOf(run)) ?? runRecord(client, run.id));
  if (!run || !task) return words.nothing;

  // Where the client's own people read, a command is answered to its sender alone.
  const guest = role === 'guest';
  const readable: Audience[] = guest ? visibleAudiences(scope) : ['shared', 'team', scope.audience];
  // A schedule can deliver here from a place that these readers may not see.
  const { audience, brief } = task.conversation;
  const source = brief?.setIn && audienceKind(brief.setIn) === 'private' ? brief.setIn : audience;
  if (!readable.includes(audience) || !readable.includes(source)) return words.plain.closed;
  const builtIn = toolbox.builtIn.map(({ name }) => name);
  return guest ? explainToGuest(client, task, builtIn) : explainToTeam(client, task, run.id, readable);
}
