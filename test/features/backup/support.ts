import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { backupMessages } from '../../../src/features/backup/messages.ts';
import { MAIN } from '../../support/cli.ts';

export const say = backupMessages.en;

/** The CLI on that home. */
export async function cli(home, ...args) {
  const env = { PATH: process.env.PATH, HOME: home, STEWARD_HOME: home, STEWARD_EMBEDDINGS: 'off' };
  const child = spawn(process.execPath, [...MAIN, ...args], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let stderr = '';
  child.stderr.on('data', (data) => (stderr += data));
  const [status] = await once(child, 'close');
  return { status, stderr };
}

/** Each path under the folder, one character a byte, with its content or where it links to. */
export function treeOf(folder, prefix = '') {
  const tree = {};
  const at = (name) => Buffer.from(path.join(folder, name), 'latin1');
  for (const name of fs.readdirSync(at(prefix), 'latin1').map((one) => prefix + one)) {
    const stat = fs.lstatSync(at(name));
    if (stat.isDirectory()) Object.assign(tree, { [`${name}/`]: '' }, treeOf(folder, `${name}/`));
    else if (stat.isSymbolicLink()) tree[name] = `-> ${fs.readlinkSync(at(name))}`;
    else if (stat.isFile()) tree[name] = fs.readFileSync(at(name), 'latin1');
  }
  return tree;
}

/** The files whose bytes hold the pattern. */
export const holding = (folder, pattern) =>
  Object.entries<string>(treeOf(folder)).flatMap(([name, content]) => (pattern.test(content) ? [name] : []));
