import { localTime, systemClock } from '../../base/clock.ts';
import { keepingWording } from '../../base/wording/keeping.ts';
import { readArchive } from '../../keeping/read.ts';
import { restore } from '../../keeping/restore.ts';
import { exitOnSignals } from '../../keeping/scratch.ts';
import { type Invocation, tell } from '../command.ts';
import { languageOf } from '../language.ts';

const timeOf = (at: number): string => `${localTime(at, 'UTC')} UTC`;

export async function run({ home, language, flags, operands: [file = ''] }: Invocation): Promise<undefined> {
  const say = keepingWording[language];
  exitOnSignals();
  if ('check' in flags) {
    const { label, files } = await readArchive({ file, kind: 'home', say });
    tell(say.sound(file, timeOf(label.at), files));
    return;
  }
  const { at } = await restore(home, file, systemClock, say);
  const words = keepingWording[languageOf(home)];
  tell(words.restored(home, timeOf(at)));
  tell(words.askAgain);
}
