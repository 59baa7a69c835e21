import type { Client } from '../clients/client.ts';
import { defineMessages } from '../messages/language.ts';
import { escapeMarkdown } from '../util/text.ts';

const MAX_NAMED = 40;

export const dataMessages = defineMessages(
  {
    andMore: (count: number) => `…and ${count} more`,
    databaseCopy: 'A copy of the database from before an upgrade is deleted if it holds the words.',
    damagedLeft: (names: string) =>
      `Not searched, because they are databases that a restore replaced: ${names}. An operator can delete them from this client's backups folder.`,
  },
  {
    andMore: (count) => `……另有 ${count} 条`,
    databaseCopy: '升级前留下的数据库副本如果含有这些词，也会被删除。',
    damagedLeft: (names) =>
      `这些是恢复备份时被替换下来的数据库，没有搜索：${names}。管理员可以从该客户的 backups 文件夹中删除它们。`,
  },
);

/** Fills `sentence` with a shortened list of the names. Undefined if there are none. */
export function sentenceWithNames(
  client: Client,
  sentence: (names: string) => string,
  all: string[],
): string | undefined {
  const names = [...new Set(all)];
  const more = names.length - MAX_NAMED;
  const last = more > 0 ? [dataMessages[client.settings.language].andMore(more)] : [];
  return names.length ? sentence([...names.slice(0, MAX_NAMED).map(escapeMarkdown), ...last].join(', ')) : undefined;
}
