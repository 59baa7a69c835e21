import type { Client } from '../clients/client.ts';
import type { Policy } from '../clients/settings.ts';
import { fileTools } from './files.ts';
import { memoryTools } from './memory.ts';
import { skillTools } from './skills.ts';
import type { Tool } from './tool.ts';

export const allTools: Tool[] = [...fileTools, ...memoryTools, ...skillTools];
export const toolNames = allTools.map(({ name }) => name);

export const policyOf = (client: Client, tool: Tool): Policy => client.settings.tools[tool.name] ?? tool.policy;
