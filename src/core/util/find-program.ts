import fs from 'node:fs';
import path from 'node:path';

function canRun(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Finds an executable by absolute path or on the PATH. Relative PATH entries are skipped. */
export function findProgram(name: string, searchPath = process.env.PATH): string | undefined {
  const file = process.platform === 'win32' && !path.extname(name) ? `${name}.exe` : name;
  const onPath = (searchPath ?? '').split(path.delimiter).map((folder) => path.join(folder, file));
  return (path.isAbsolute(file) ? [file] : onPath).find((one) => path.isAbsolute(one) && canRun(one));
}
