import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

function commandLines(): string[] {
  if (process.platform !== 'linux') return execFileSync('ps', ['-Ao', 'command'], { encoding: 'utf8' }).split('\n');
  return fs.readdirSync('/proc').flatMap((entry) => {
    try {
      return Number(entry) ? fs.readFileSync(`/proc/${entry}/cmdline`, 'utf8') : [];
    } catch {
      return [];
    }
  });
}

/** Whether a process has this title. */
export const running = (title: string): boolean => commandLines().some((line) => line.split(/[\0 ]/)[0] === title);
