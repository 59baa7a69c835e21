// The built bot as a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { scratch } from '../support/scratch.ts';

const running = new Set<any>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** Copies the build aside, so that a rebuild cannot change it between two starts, and returns its entry point. */
export function copyBuild() {
  const copy = scratch();
  const filter = (file) => !path.basename(file).startsWith('.build-');
  for (const name of ['package.json', 'dist', 'migrations', 'skills', 'clients'])
    fs.cpSync(name, copy.path(name), { recursive: true, filter });
  fs.symlinkSync(path.resolve('node_modules'), copy.path('node_modules'));
  return copy.path(JSON.parse(copy.read('package.json')).bin.steward);
}

/** Runs `steward start`. `started` also resolves if it ends first. */
export function launch(main, home, env, onLine) {
  const child = spawn(process.execPath, [main, 'start'], {
    env: { PATH: process.env.PATH, HOME: home, STEWARD_HOME: home, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  running.add(child);
  const ended = once(child, 'close').then(() => running.delete(child));
  const started = new Promise((resolve) => {
    ended.then(resolve);
    createInterface(child.stderr).on('line', (line) => {
      if (line.includes('"msg":"started"')) resolve(true);
      onLine(line);
    });
  });
  return {
    started,
    alive: () => running.has(child),
    /** False if it had ended by itself. */
    async kill() {
      child.kill('SIGKILL');
      await ended;
      return child.signalCode === 'SIGKILL';
    },
  };
}
