import type { Hooks } from '../../core/feature.ts';
import { allCompressions } from '../../core/store/conversations.ts';
import { sizeOf } from './entries.ts';
import { readEntries, snapshotFile } from './files.ts';
import { memoryMessages } from './messages.ts';

/** How full the memory is, for `!usage`. */
export const describeUsage: Hooks['describeUsage'] = (client, scope, conversation) => {
  const { language, memory } = client.settings;
  const fill = sizeOf(readEntries(client, snapshotFile(client, scope.clientFacing ? 'shared' : 'team')));
  const compressions = conversation?.compressions ?? allCompressions(client);
  return memoryMessages[language].usageLine(fill, memory.snapshot_chars, compressions);
};
