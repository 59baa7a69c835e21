// One commit is fetched into an empty bare repository and its objects are read. With no checkout, no hook, filter,
// submodule or LFS program has a chance to run.

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { proxyVariables } from '../../../core/network/proxies.ts';
import { codeOf, UserError } from '../../../core/util/errors.ts';
import { listFolder, MB } from '../../../core/util/files.ts';
import type { HubMessages } from './messages.ts';
import { type Source, scrub } from './source.ts';
import { type Entry, FETCH_SECONDS, MAX_ENTRIES, MAX_UNPACKED, type Tree } from './tree.ts';

const MAX_FETCH = 250 * MB;
const INHERITED = /^(PATH|HOME|SSH_AUTH_SOCK|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO)$/i;

function environment({ address, transport }: Source, scratch: string): NodeJS.ProcessEnv {
  const config = Object.entries({
    // Not an argument, where it could be taken for an option and other users could read a token in it.
    'remote.origin.url': address,
    'core.hooksPath': os.devNull,
    'fetch.unpackLimit': '1',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  });
  return Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => INHERITED.test(name)),
    ...Object.entries(proxyVariables()),
    ...config.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
    ...Object.entries({
      GIT_CONFIG_COUNT: String(config.length),
      GIT_CONFIG_GLOBAL: os.devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_DIR: scratch,
      GIT_ALLOW_PROTOCOL: transport,
      GIT_TERMINAL_PROMPT: '0',
      GIT_SSH_COMMAND: 'ssh -o BatchMode=yes',
      GIT_NO_LAZY_FETCH: '1',
    }),
  ]);
}

function fetchedSize(scratch: string): number {
  const packs = path.join(scratch, 'objects', 'pack');
  const sizeOf = (name: string) => fs.statSync(path.join(packs, name), { throwIfNoEntry: false })?.size ?? 0;
  return listFolder(packs).reduce((sum, { name }) => sum + sizeOf(name), 0);
}

const gitIn =
  (scratch: string, source: Source, messages: HubMessages) =>
  (args: string[], input = ''): Promise<Buffer> =>
    new Promise((resolve, reject) => {
      // Its own process group, so that git's helpers are killed with it and none can reach a terminal.
      const child = spawn('git', args, { cwd: scratch, env: environment(source, scratch), detached: true });
      const output: Buffer[] = [];
      let [size, stderr, stopped] = [0, '', ''];
      const stop = (why: string) => {
        stopped ||= why;
        try {
          if (child.pid) process.kill(-child.pid, 'SIGKILL');
        } catch {
          // The process has already ended.
        }
      };
      const deadline = setTimeout(() => stop(messages.timedOut(FETCH_SECONDS)), FETCH_SECONDS * 1000);
      const watch = setInterval(() => {
        if (fetchedSize(scratch) > MAX_FETCH) stop(messages.tooLarge(MAX_FETCH / MB));
      }, 250);
      child.stdout.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_UNPACKED) stop(messages.unpacksTooLarge(MAX_UNPACKED / MB));
        else output.push(chunk);
      });
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        if (stderr.length < 10_000) stderr += text;
      });
      child.on('error', (error) => stop(codeOf(error) === 'ENOENT' ? messages.noGit : messages.failed(error.message)));
      child.on('close', (code) => {
        clearTimeout(deadline);
        clearInterval(watch);
        if (code === 0 && !stopped) resolve(Buffer.concat(output));
        else reject(new UserError(stopped || messages.failed(scrub(stderr, source))));
      });
      // A write error is ignored, since git's exit code gives the cause.
      child.stdin.on('error', () => {}).end(input);
    });

/** The tree can be read for as long as `scratch`, an empty folder, exists. */
export async function readRepository(source: Source, scratch: string, messages: HubMessages): Promise<Tree> {
  const git = gitIn(scratch, source, messages);
  const { ref = 'HEAD' } = source;
  const fetch = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules'];
  await git(['init', '--quiet', '--bare', '--template=']);
  let revision = 'FETCH_HEAD';
  try {
    await git([...fetch, '--depth=1', '--', 'origin', ref]);
  } catch (error) {
    // A server cannot fetch by an abbreviated hash, so fetch the whole history and resolve it here.
    if (!/^[0-9a-f]{7,40}$/.test(ref)) throw error;
    await git([...fetch, '--', 'origin', '+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*']);
    revision = ref;
  }
  const commit = String(await git(['rev-parse', '--verify', `${revision}^{commit}`])).trim();
  const rows = String(await git(['ls-tree', '-r', '-l', '-z', commit])).split('\0', MAX_ENTRIES + 2);
  if (rows.length > MAX_ENTRIES + 1) throw new UserError(messages.tooMany(MAX_ENTRIES));
  const objects = new Map<Entry, string>();
  for (const row of rows.filter(Boolean)) {
    const [, mode = '', id = '', size, name = ''] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(row) ?? [];
    const link = !mode.startsWith('100');
    objects.set({ path: name, link, size: Number(size) || 0, executable: mode === '100755' }, id);
  }
  return {
    commit,
    entries: [...objects.keys()],
    async read(wanted) {
      const batch = await git(['cat-file', '--batch'], wanted.map((entry) => `${objects.get(entry)}\n`).join(''));
      let end = -1;
      return wanted.map(({ size }) => {
        const start = batch.indexOf('\n', end + 1) + 1;
        end = start + size;
        return batch.subarray(start, end);
      });
    },
  };
}
