import { finderTools } from '../core/tools/find-tool.ts';
import type { ToolFamily } from '../core/tools/tool.ts';
import type { Clock } from '../core/util/clock.ts';
import type { Log } from '../core/util/log.ts';
import { browserFamily } from '../features/browser/tools.ts';
import { messageTools } from '../features/chat/tools.ts';
import { fileTools } from '../features/files/tools.ts';
import { githubFamily } from '../features/github/tools.ts';
import { mcpFamily } from '../features/mcp/tools.ts';
import { mediaFamily } from '../features/media/tools.ts';
import { memoryTools } from '../features/memory/tools.ts';
import { memoryProviderFamily } from '../features/memory-providers/connections.ts';
import { readChannelTool } from '../features/recall/read-channel.ts';
import { recallTool } from '../features/recall/tool.ts';
import { scheduleTools } from '../features/schedules/tools.ts';
import { commandFamily } from '../features/shell/tools.ts';
import { skillTools } from '../features/skills/tools.ts';
import { modelTools } from '../features/subagents/ask-models.ts';
import { delegateFamily } from '../features/subagents/delegate.ts';
import { webFamily } from '../features/web/tools.ts';
import { webhookTool } from '../features/webhooks/tool.ts';

export interface FamilyOptions {
  clock: Clock;
  log: Log;
}

/** Making a family is free: whatever is heavy in it loads on first use. */
export const toolFamilies = (options: FamilyOptions): ToolFamily[] => [
  { tools: fileTools },
  commandFamily(),
  { tools: [...memoryTools, recallTool, readChannelTool] },
  webFamily(options.clock),
  browserFamily(options.clock),
  { tools: skillTools },
  { tools: messageTools },
  { tools: scheduleTools },
  { tools: [webhookTool] },
  githubFamily,
  mediaFamily(),
  delegateFamily,
  { tools: modelTools },
  mcpFamily(options),
  memoryProviderFamily(options),
  { tools: finderTools },
];
