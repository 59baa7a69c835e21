// Starts a helper program (an MCP server, a parser, a browser) in bubblewrap, where it sees only what it is given.
// Paths are the same inside as outside, so the program's arguments need no rewriting.
import { type ChildProcess, type IOType, type SpawnOptions, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { resolveHome } from '../clients/home.ts';
import { packagePath, tryFileOperation } from '../util/files.ts';
import { type Bubblewrap, findBubblewrap, NAMESPACES, NETWORK, SYSTEM } from './bubblewrap.ts';
import { isWithin, linksOnPath, realPath } from './host-paths.ts';

export interface Confinement {
  /** Files and folders besides the system's programs. One that does not exist is skipped. */
  read: string[];
  write?: string[];
  /** Appear empty, even inside a `read` or `write` folder. A `read` or `write` path inside one stays visible. */
  hidden?: string[];
  /** A folder to create in the sandbox. It contains only what is mounted inside it. */
  empty?: string;
  network?: boolean;
  /** Package managers and Chromium need to make symbolic links. Anything else could use one to mislead the bot. */
  links?: boolean;
}

/** The rest of /etc may hold a service's secrets. */
const SETTINGS = [
  ...['passwd', 'group', 'nsswitch.conf', 'gai.conf', 'localtime', 'timezone', 'os-release', 'mime.types'],
  ...['ssl/openssl.cnf', 'ssl/cert.pem', 'ca-certificates', 'crypto-policies', 'npmrc', 'pip.conf', 'uv'],
].map((name) => `/etc/${name}`);

let found: Bubblewrap | string | undefined;
const bubblewrap = () => (found ??= findBubblewrap());

/** Why programs run unconfined on this machine, if they do. */
export function whyUnconfined(): string | undefined {
  const result = bubblewrap();
  return typeof result === 'string' ? result : undefined;
}

function mountArguments({ read, write = [], hidden = [], empty, network }: Confinement): string[] {
  const readable = [...SYSTEM, ...SETTINGS, ...(network ? NETWORK : []), ...read];
  const secret = [resolveHome(process.env), packagePath('.env'), ...hidden];
  const rules = new Map<string, 'hide' | '--ro-bind' | '--bind'>();
  for (const [files, rule] of [
    [secret, 'hide'],
    [readable, '--ro-bind'],
    [write, '--bind'],
  ] as const) {
    for (const real of files.flatMap((file) => realPath(file) ?? [])) rules.set(real, rule);
  }
  const shown = [...rules.keys()].filter((file) => rules.get(file) !== 'hide');
  /** Whether the nearest ancestor with a rule makes the path visible. */
  const isShown = (file: string): boolean => {
    const parent = path.dirname(file);
    if (parent === file) return false;
    return rules.has(parent) ? rules.get(parent) !== 'hide' : isShown(parent);
  };

  const mounts: string[] = [];
  const emptied: string[] = [];
  // A folder must be mounted before what is inside it.
  for (const [file, rule] of [...rules].sort(([a], [b]) => a.length - b.length)) {
    if (rule !== 'hide') mounts.push(rule, file, file);
    else if (!isShown(file) && !shown.some((inner) => isWithin(inner, file))) continue;
    else if (!fs.statSync(file).isDirectory()) mounts.push('--ro-bind', '/dev/null', file);
    else {
      mounts.push('--tmpfs', file);
      emptied.push(file);
    }
  }
  const links = new Map([...readable, ...write, ...(empty ? [empty] : [])].flatMap(linksOnPath));
  return [
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm', '--tmpfs', '/tmp'],
    ...mounts,
    ...[...links].flatMap(([link, target]) => (isShown(link) ? [] : ['--symlink', target, link])),
    ...(empty ? ['--dir', realPath(empty) ?? empty] : []),
    // A write to a folder that only exists in the sandbox should fail, not vanish later.
    ...[...emptied, '/'].flatMap((folder) => ['--remount-ro', folder]),
  ];
}

/** What to put before a program and its arguments. Empty where bubblewrap does not work. */
export function confinedPrefix(confinement: Confinement, cwd = '/', more: string[] = []): string[] {
  const tool = bubblewrap();
  if (typeof tool === 'string') return [];
  const network = confinement.network ? [] : ['--unshare-net'];
  return [tool.program, ...NAMESPACES, ...network, ...more, ...mountArguments(confinement), '--chdir', cwd, '--'];
}

interface Options extends Pick<SpawnOptions, 'serialization'> {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdio: (IOType | 'ipc')[];
}

/** The child leads its own process group: end it with `killGroup`. Without `confinement` it is not sandboxed. */
export function spawnConfined(
  file: string,
  args: string[],
  confinement: Confinement | undefined,
  options: Options,
): ChildProcess {
  const tool = confinement && bubblewrap();
  const detached = process.platform !== 'win32';
  if (!confinement || typeof tool !== 'object') return spawn(file, args, { ...options, detached });
  const descriptor = options.stdio.length;
  const filtered = !confinement.links;
  const prefix = confinedPrefix(confinement, options.cwd, filtered ? ['--seccomp', String(descriptor)] : []);
  const stdio = filtered ? [...options.stdio, 'pipe' as const] : options.stdio;
  const child = spawn(tool.program, [...prefix.slice(1), file, ...args], { ...options, stdio, detached });
  // If bubblewrap ends before it reads the filter, its own message says why.
  (child.stdio?.[descriptor] as Writable | undefined)?.on('error', () => {}).end(tool.filter);
  return child;
}

function childrenOf(pid: number): number[] {
  const listed = tryFileOperation(() => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1')) ?? '';
  return listed.split(' ').map(Number).filter(Boolean);
}

/** Signals a child of `spawnConfined` and what it started. */
export function killGroup({ pid, spawnfile }: ChildProcess, signal: 'SIGTERM' | 'SIGKILL' = 'SIGKILL'): void {
  if (!pid) return;
  let targets = [process.platform === 'win32' ? pid : -pid];
  if (signal === 'SIGTERM' && typeof found === 'object' && spawnfile === found.program) {
    // Bubblewrap itself would die of the signal, and take the program down before it could save its work.
    targets = childrenOf(pid);
    for (const target of targets) targets.push(...childrenOf(target));
  }
  for (const target of targets) tryFileOperation(() => process.kill(target, signal));
}
