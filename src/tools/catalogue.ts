import type { Scope } from '../base/audience.ts';
import type { Client } from '../clients/client.ts';
import type { Policy } from '../clients/settings.ts';
import { fileTools } from './files.ts';
import { memoryTools } from './memory.ts';
import { recallTool } from './recall.ts';
import { skillTools } from './skills.ts';
import type { Tool } from './tool.ts';

export const allTools: Tool[] = [...fileTools, ...memoryTools, recallTool, ...skillTools];
export const toolNames = allTools.map(({ name }) => name);

export const policyOf = (client: Client, { clientFacing }: Scope, tool: Tool): Policy =>
  tool.teamOnly && clientFacing ? 'forbid' : (client.settings.tools[tool.name] ?? tool.policy);
