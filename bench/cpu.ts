import fs from 'node:fs';

/** The time that all the threads of a process have spent on a core. Linux only. */
export const cpuMs = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce(
      (sum, task) => sum + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10) / 1e6,
      0,
    );
