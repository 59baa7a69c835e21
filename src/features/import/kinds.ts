// The KINDs of `steward import`: other agents' homes, each platform's export, and Markdown.
import type { ChatExport } from '../../core/chat/chat-export.ts';
import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import type { Language } from '../../core/messages/language.ts';
import { readTime } from './history/time.ts';
import type { Reader } from './items.ts';
import { valuesAt } from './json-stream.ts';
import { importMessages } from './messages.ts';

export interface SourceKind {
  name: string;
  /** What the source must be. */
  expected: string;
  /** Where it is when no path is given. */
  usualPath?: string;
  load(): Promise<Reader>;
}

export async function exportReader(chatExport: ChatExport): Promise<Reader> {
  const read = await chatExport.load();
  return ({ path, client }) =>
    read({ path, valuesAt, readTime: (written) => readTime(written, { timezone: client.timezone }) });
}

export function sourceKinds(platforms: PlatformDefinition[], language: Language): SourceKind[] {
  const { expected } = importMessages[language];
  return [
    {
      name: 'hermes',
      expected: expected.hermes,
      usualPath: process.env.HERMES_HOME || '~/.hermes',
      load: async () => (await import('./hermes.ts')).readHermes,
    },
    {
      name: 'openclaw',
      expected: expected.openclaw,
      usualPath: process.env.OPENCLAW_STATE_DIR || '~/.openclaw',
      load: async () => (await import('./openclaw.ts')).readOpenClaw,
    },
    ...platforms.flatMap(({ id, chatExport }) =>
      chatExport ? { name: id, expected: chatExport.expected(language), load: () => exportReader(chatExport) } : [],
    ),
    { name: 'markdown', expected: expected.markdown, load: async () => (await import('./markdown.ts')).readMarkdown },
  ];
}
