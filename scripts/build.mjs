// Compiles aside and then swaps file by file, so a running bot or test never meets a missing or partial file.
// Plain JavaScript, because it runs while the package is being installed.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

/** Leaves out hidden folders, where another build may be at work. */
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .flatMap((entry) =>
      entry.isDirectory()
        ? filesIn(path.join(folder, entry.name)).map((file) => path.join(entry.name, file))
        : [entry.name],
    );

function publish(fresh) {
  const built = new Set(filesIn(fresh));
  // A compiler that could not start leaves the last build in place.
  if (!built.size) return;
  const { bin } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const commands = Object.values(bin).map((file) => path.normalize(file));
  for (const file of built) {
    const [from, to] = [path.join(fresh, file), path.join('dist', file)];
    if (commands.includes(to)) fs.chmodSync(from, 0o755);
    fs.mkdirSync(path.dirname(to), { recursive: true });
    fs.renameSync(from, to);
  }
  for (const file of filesIn('dist')) if (!built.has(file)) fs.rmSync(path.join('dist', file), { force: true });
}

// For `npm install -g --install-links <git URL>`, npm runs this in a clone without installing the compiler there.
// Without --install-links, npm links that temporary clone into place, and the install cannot work.
if (process.env.npm_config_global === 'true' && !fs.existsSync('node_modules/typescript')) {
  const install = ['ci', '--global=false', '--include=dev', '--ignore-scripts'];
  spawnSync(process.execPath, [process.env.npm_execpath, ...install], { stdio: 'inherit' });
}

const typescript = path.dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
// Inside dist/, so that each swap is a rename on one file system.
fs.mkdirSync('dist', { recursive: true });
const fresh = fs.mkdtempSync(path.join('dist', '.build-'));
try {
  const tsc = spawnSync(process.execPath, [path.join(typescript, 'bin/tsc'), '--outDir', fresh], { stdio: 'inherit' });
  if (!tsc.signal) publish(fresh);
  process.exitCode = tsc.status ?? 1;
} finally {
  fs.rmSync(fresh, { recursive: true, force: true });
}
