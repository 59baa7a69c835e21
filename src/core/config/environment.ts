import fs from 'node:fs';
import path from 'node:path';
import { PROXY_VARIABLE } from '../network/proxies.ts';
import { UserError } from '../util/errors.ts';
import { readText, writeAtomically } from '../util/files.ts';
import { registerSecrets } from '../util/secrets.ts';

export type Environment = Record<string, string | undefined>;

interface Assignment {
  name: string;
  value: string;
  start: number;
  end: number;
}

const SKIPPED = /[^\S\n]*(?:[#;].*)?(?:\n|$)/y;
const NAME = /[^\S\n]*(?:(?:export|set)[^\S\n]+)?([A-Za-z_][\w.-]*)[^\S\n]*(?:[=＝]|:(?= ))/y;
const QUOTED = /[^\S\n]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|[“‘]([^”’\n]*)[”’])[^\S\n]*(?:#[^\n]*)?(?=\n|$)/sy;
const BARE = /(?![^\S\n]*["'“‘])[^\n]*/y;

function assignments(file: string, text: string): Assignment[] {
  const found: Assignment[] = [];
  let position = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match ?? undefined;
  };
  // The line itself is never quoted: it may hold a secret.
  const refuse = (message: string): never => {
    throw new UserError(`${file}:${text.slice(0, position).split('\n').length}: ${message}`);
  };
  const takeValue = () => {
    const quoted = take(QUOTED);
    if (!quoted) return take(BARE)?.[0].replace(/\s#.*/, '').trim();
    return quoted[1]?.replace(/\\(["\\$n])/g, (_, next) => (next === 'n' ? '\n' : next)) ?? quoted[2] ?? quoted[3];
  };
  while (position < text.length) {
    if (take(SKIPPED)) continue;
    const start = position;
    const name = take(NAME)?.[1] ?? refuse('This line sets no variable. Write NAME=value, or start it with #.');
    const value = takeValue() ?? refuse(`The quotes of ${name} do not match. End the value with its opening quote.`);
    found.push({ name, value, start, end: position });
  }
  return found;
}

const withoutEmpty = (variables: Environment): Record<string, string> =>
  Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => !!entry[1]?.trim()));

/** The variables of a `.env` file, which may be absent. Empty ones are left out, and secrets are hidden from logs. */
export function readVariables(file: string): Record<string, string> {
  const all = assignments(file, readText(file) ?? '').map(({ name, value }) => [name, value]);
  const variables = withoutEmpty(Object.fromEntries(all));
  registerSecrets(variables);
  return variables;
}

/** The process's variables over those of the home's `.env`. */
export function readEnvironment(home: string, processEnv: Environment): Environment {
  registerSecrets(processEnv);
  const own = withoutEmpty(processEnv);
  // Proxy variables are case-insensitive.
  const overridden = (name: string) =>
    PROXY_VARIABLE.test(name) && (own[name.toLowerCase()] ?? own[name.toUpperCase()]);
  const saved = Object.entries(readVariables(path.join(home, '.env'))).filter(([name]) => !overridden(name));
  return { ...Object.fromEntries(saved), ...own };
}

/** Sets one variable in the home's `.env`, which only its owner can then read. */
export function saveVariable(home: string, name: string, value: string): void {
  const file = path.join(home, '.env');
  const written = /^[\w@%+=:,./-]*$/.test(value)
    ? value
    : `"${value.replace(/["\\$]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const line = `${name}=${written}`;
  let text = readText(file) ?? '';
  const earlier = assignments(file, text).filter((assignment) => assignment.name === name);
  for (const { start, end } of earlier.toReversed()) text = text.slice(0, start) + line + text.slice(end);
  if (!earlier.length) text += `${text && !text.endsWith('\n') ? '\n' : ''}${line}\n`;
  registerSecrets({ [name]: value });
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  if (fs.existsSync(file)) fs.chmodSync(file, 0o600);
  writeAtomically(file, text, 0o600);
}
