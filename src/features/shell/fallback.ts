import { spawn } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Engine } from '../../core/subprocess/job.ts';

export const FALLBACK_LACKS =
  'It has built-in tools such as awk, sed, grep and jq, but no python, node, other programs or network.';

const here = fileURLToPath(import.meta.url);

const engine: Engine = {
  label: `just-bash, a simulated shell. ${FALLBACK_LACKS}`,
  start(job) {
    const extension = path.extname(here);
    // Source files need the loader that this process was started with.
    const loader = extension === '.ts' ? process.execArgv : [];
    const script = path.join(path.dirname(here), `fallback-child${extension}`);
    // The heap may outgrow the limit, so that the watchdog is what ends it and can say why.
    const child = spawn(process.execPath, [...loader, `--max-old-space-size=${job.memoryMb * 2 + 512}`, script], {
      env: {},
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    child.stdin.on('error', () => {}).end(JSON.stringify({ ...job, parent: process.pid }));
    let outOfMemory = false;
    child.stdio[3]?.on('data', () => {
      outOfMemory = true;
    });
    return { child, exceeded: () => (outOfMemory ? 'memory' : undefined) };
  },
};

/** The engine, or else why not. */
export function probeFallback(): Engine | string {
  try {
    import.meta.resolve('just-bash');
    return engine;
  } catch {
    return 'the optional package just-bash is not installed';
  }
}
