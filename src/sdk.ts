// `steward-agent/sdk`: all that an extension may import. See docs/extensions.md.

import type { Extension, ExtensionTool } from './core/extension.ts';

export { z } from 'zod';
export type * from './core/chat/events.ts';
export { type PlatformAdapter, type PlatformHost, SendError } from './core/chat/platform.ts';
export type { PlatformDefinition } from './core/chat/platform-definition.ts';
export type * from './core/extension.ts';
export { UserError } from './core/util/errors.ts';
export { escapeMarkdown } from './core/util/text.ts';
export { splitMarkdown } from './platforms/markdown/split.ts';

/** Gives an editor the types. An extension's module exports the result as its default. */
export const defineExtension = (extension: Extension): Extension => extension;

/** Types the first argument of `run` from the `input` schema. */
export const defineTool = <Input>(tool: ExtensionTool<Input>): ExtensionTool => tool as ExtensionTool;
