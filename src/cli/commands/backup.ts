import { systemClock } from '../../base/clock.ts';
import { MB } from '../../base/file-problem.ts';
import { type KeepingWording, keepingWording } from '../../base/wording/keeping.ts';
import { backUp } from '../../keeping/backup.ts';
import { exitOnSignals } from '../../keeping/scratch.ts';
import type { Written } from '../../keeping/write.ts';
import { type Invocation, tell } from '../command.ts';

export function tellWritten(file: string, { files, bytes, notes }: Written, words: KeepingWording): void {
  for (const note of notes) tell(note);
  tell(words.written(file, files, Math.max(0.1, bytes / MB).toFixed(1)));
}

export async function run({ home, language, operands: [file = ''] }: Invocation): Promise<undefined> {
  const words = keepingWording[language];
  exitOnSignals();
  tellWritten(file, await backUp(home, file, systemClock.now(), words), words);
}
