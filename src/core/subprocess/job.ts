// The interface between the shell tool and the engines that run its commands.

import type { ChildProcess } from 'node:child_process';

export const WORKSPACE = '/workspace';

export interface Mount {
  /** A real path on the host. */
  source: string;
  target: string;
  writable: boolean;
}

/** One command, and everything that it may access. */
export interface SandboxJob {
  command: string;
  /** A folder comes before those inside it. */
  mounts: Mount[];
  /** Host folders that stay hidden even if they are inside a system folder. */
  hidden: string[];
  network: boolean;
  memoryMb: number;
  timezone: string;
}

export type SandboxLimit = 'time' | 'memory' | 'processes' | 'output';

/** The child leads a process group of its own, and all that it started dies with that group. */
export interface SandboxProcess {
  child: ChildProcess;
  /** The limit that the command has exceeded, if any. */
  exceeded(): SandboxLimit | undefined;
}

export interface SandboxEngine {
  /** Names the engine in each tool result. */
  label: string;
  start(job: SandboxJob): SandboxProcess;
}
