import type { ChildProcess } from 'node:child_process';

export const WORKSPACE = '/workspace';

export interface Mount {
  /** A real path on the host. */
  source: string;
  target: string;
  writable: boolean;
}

/** One command, and all that it may reach. */
export interface Job {
  command: string;
  /** A folder comes before those inside it. */
  mounts: Mount[];
  /** Host folders that stay out of sight even where they lie in a system folder. */
  hidden: string[];
  network: boolean;
  memoryMb: number;
  timezone: string;
}

export type Limit = 'time' | 'memory' | 'processes' | 'output';

/** The child leads a process group of its own, and all that it started dies with that group. */
export interface Started {
  child: ChildProcess;
  /** The limit that it has passed, if any. */
  exceeded(): Limit | undefined;
}

export interface Engine {
  /** What each result says of it. */
  label: string;
  start(job: Job): Started;
}
