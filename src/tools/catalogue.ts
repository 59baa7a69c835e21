import type { Clock } from '../base/clock.ts';
import type { Log } from '../base/log.ts';
import { browserFamily } from './browser.ts';
import { commandFamily } from './commands.ts';
import { delegateFamily } from './delegate.ts';
import { fileTools } from './files.ts';
import { finderTools } from './finder.ts';
import { githubFamily } from './github/family.ts';
import { mcpFamily } from './mcp/family.ts';
import { mediaFamily } from './media.ts';
import { memoryTools } from './memory.ts';
import { memoryProviderFamily } from './memory-providers.ts';
import { messageTools } from './messages.ts';
import { modelTools } from './models.ts';
import { readChannelTool } from './read-channel.ts';
import { recallTool } from './recall.ts';
import { scheduleTools } from './schedules.ts';
import { skillTools } from './skills.ts';
import type { ToolFamily } from './tool.ts';
import { webFamily } from './web.ts';
import { webhookTool } from './webhooks.ts';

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
