import { type Invocation, tell } from '../../../core/cli/command.ts';
import { systemClock } from '../../../core/util/clock.ts';
import { MB } from '../../../core/util/files.ts';
import { backUp } from '../backup.ts';
import { backupMessages, type KeepingWording } from '../messages.ts';
import { exitOnSignals } from '../scratch.ts';
import type { Written } from '../write.ts';

export function tellWritten(file: string, { files, bytes, notes }: Written, words: KeepingWording): void {
  for (const note of notes) tell(note);
  tell(words.written(file, files, Math.max(0.1, bytes / MB).toFixed(1)));
}

export async function run({ home, language, operands: [file = ''] }: Invocation): Promise<undefined> {
  const words = backupMessages[language];
  exitOnSignals();
  tellWritten(file, await backUp(home, file, systemClock.now(), words), words);
}
