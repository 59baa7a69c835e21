import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const folders = [];
process.on('exit', () => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder that holds `files` and goes when the test process ends. */
export function scratch(files = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'steward-')));
  folders.push(dir);
  const at = (file) => path.join(dir, file);
  const write = (file, data) => {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), data);
  };
  for (const [file, data] of Object.entries(files)) write(file, data);
  return {
    dir,
    path: at,
    write,
    read: (file) => fs.readFileSync(at(file), 'utf8'),
    exists: (file) => fs.existsSync(at(file)),
  };
}
