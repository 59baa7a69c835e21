// Control groups need privileges that the bot lacks, so a command's processes are measured through /proc.
import fs from 'node:fs';
import { tryFileOperation } from '../util/files.ts';

function statusOf(pid: number): { parent: number; kilobytes: number } {
  const status = tryFileOperation(() => fs.readFileSync(`/proc/${pid}/status`, 'latin1')) ?? '';
  const value = (name: string) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
  return { parent: value('PPid'), kilobytes: value('RssAnon') + value('RssShmem') + value('VmSwap') };
}

/** Returns a function that measures a process and all its descendants. */
export function treeMeter(root: number): () => { processes: number; megabytes: number } {
  // The host's other processes are read only once.
  let others = new Set<number>();
  return () => {
    const pids = fs.readdirSync('/proc').map(Number).filter(Boolean);
    const statuses = new Map(pids.filter((pid) => !others.has(pid)).map((pid) => [pid, statusOf(pid)]));
    const tree = new Set([root]);
    let kilobytes = 0;
    for (const member of tree) {
      kilobytes += statuses.get(member)?.kilobytes ?? 0;
      for (const [pid, { parent }] of statuses) if (parent === member) tree.add(pid);
    }
    // A process whose parent exited during the scan may still be ours, so it is read again next time.
    const foreign = (pid: number) => {
      const parent = statuses.get(pid)?.parent;
      return !tree.has(pid) && (!parent || others.has(parent));
    };
    others = new Set(pids.filter(foreign));
    return { processes: tree.size, megabytes: kilobytes / 1024 };
  };
}
