// The child process for a scheduled backup, so that its CPU, memory and disk waits do not slow the bot.
import { setPriority } from 'node:os';
import { messageOf } from '../../core/util/errors.ts';
import { backUp } from './backup.ts';
import { backupMessages } from './messages.ts';
import { exitOnSignals } from './scratch.ts';

const [home = '', file = '', now, language] = process.argv.slice(2);
exitOnSignals();
process.once('disconnect', () => process.exit(1));
try {
  setPriority(19);
} catch {
  // Some sandboxes forbid it. The backup works without it.
}
const outcome = await backUp(home, file, Number(now), backupMessages[language === 'zh' ? 'zh' : 'en'], true).catch(
  (error: unknown) => ({ error: messageOf(error) }),
);
process.send?.(outcome, () => process.exit());
