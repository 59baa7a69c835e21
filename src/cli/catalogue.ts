import { finderTools } from '../core/tools/find-tool.ts';
import type { ToolProvider } from '../core/tools/tool.ts';
import type { Clock } from '../core/util/clock.ts';
import type { Log } from '../core/util/log.ts';
import { browserTools } from '../features/browser/tools.ts';
import { messageTools } from '../features/chat/tools.ts';
import { fileTools } from '../features/files/tools.ts';
import { githubTools } from '../features/github/tools.ts';
import { mcpTools } from '../features/mcp/tools.ts';
import { mediaTools } from '../features/media/tools.ts';
import { memoryTools } from '../features/memory/tools.ts';
import { providerConnections } from '../features/memory-providers/connections.ts';
import { readChannelTool } from '../features/recall/read-channel.ts';
import { recallTool } from '../features/recall/tool.ts';
import { scheduleTools } from '../features/schedules/tools.ts';
import { shellTools } from '../features/shell/tools.ts';
import { skillTools } from '../features/skills/tools.ts';
import { modelTools } from '../features/subagents/ask-models.ts';
import { delegateTools } from '../features/subagents/delegate.ts';
import { webTools } from '../features/web/tools.ts';
import { webhookTool } from '../features/webhooks/tool.ts';

export interface FamilyOptions {
  clock: Clock;
  log: Log;
}

/** Making a family is free: whatever is heavy in it loads on first use. */
export const toolFamilies = (options: FamilyOptions): ToolProvider[] => [
  { tools: fileTools },
  shellTools(),
  { tools: [...memoryTools, recallTool, readChannelTool] },
  webTools(options.clock),
  browserTools(options.clock),
  { tools: skillTools },
  { tools: messageTools },
  { tools: scheduleTools },
  { tools: [webhookTool] },
  githubTools,
  mediaTools(),
  delegateTools,
  { tools: modelTools },
  mcpTools(options),
  providerConnections(options),
  { tools: finderTools },
];
