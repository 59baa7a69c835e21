import fs from 'node:fs';
import path from 'node:path';
import { proxyVariables } from '../../core/network/proxies.ts';
import { whyUnconfined } from '../../core/subprocess/confine.ts';
import { findProgram } from '../../core/util/find-program.ts';
import type { McpMessages } from './messages.ts';
import { serverMounts } from './mounts.ts';
import { type Program, ServerProblem } from './server.ts';

/** Resolves a stdio server's executable, its environment and, if it is sandboxed, its mounts. */
export async function resolveLaunch(program: Program) {
  const { command, cwd, home, withheldProxy } = program;
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  const proxies = Object.entries(proxyVariables(program.env)).map(([name, value]) => [
    name,
    withheldProxy ? value.replace(/\/\/.*@/, '//') : value,
  ]);
  // Servers keep logins, caches and state under HOME, so each client's has its own.
  const env = { PATH: process.env.PATH ?? '', HOME: home, ...Object.fromEntries(proxies), ...program.env };
  const file = findProgram(path.basename(command) === command ? command : path.resolve(cwd, command), env.PATH);
  if (!file) throw new ServerProblem((messages) => messages.noProgram(command));
  const view = program.sandbox && !whyUnconfined() ? await serverMounts(program, file, env.PATH) : undefined;
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new ServerProblem((messages) => messages.noFolder(cwd));
  return { file, env, view };
}

/** Notes for the operator on how a stdio server is run. With `failed`, adds the likely fix. */
export async function launchNotes(messages: McpMessages, program: Program, failed: boolean): Promise<string[]> {
  const view = (await resolveLaunch(program).catch(() => undefined))?.view;
  return [
    !program.sandbox && messages.unconfined,
    view?.refused.length && messages.refusedPaths(view.refused),
    program.withheldProxy && messages.noProxyLogin(program.withheldProxy),
    view && failed && messages.confined,
  ].flatMap((note) => note || []);
}
