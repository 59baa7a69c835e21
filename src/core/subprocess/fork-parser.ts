import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { packagePath } from '../util/files.ts';
import { spawnConfined } from './confine.ts';
import { packageFolders, programFiles } from './host-paths.ts';

/**
 * Runs the script `name` that lies beside the module `from`. It sees Steward's code, and no variable, data or network:
 * its input and its answer travel as messages. End it with `killGroup`.
 */
export function forkParser(from: string, name: string, nodeOptions: string[]): ChildProcess {
  const here = fileURLToPath(from);
  const extension = path.extname(here);
  const script = path.join(path.dirname(here), name + extension);
  // Source files need the loader that this process was started with.
  const loader = extension === '.ts' ? process.execArgv : [];
  const code = ['package.json', extension === '.ts' ? 'src' : 'dist'].map(packagePath);
  const read = [...programFiles(process.execPath), ...code, ...packageFolders(script)];
  return spawnConfined(
    process.execPath,
    [...loader, ...nodeOptions, script],
    { read },
    { cwd: packagePath(''), env: {}, serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'] },
  );
}
