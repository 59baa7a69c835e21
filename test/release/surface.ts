// Reads the public surface from the code. Run as a script, it records what is new, and never forgets a line.

import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { builtInPlatforms } from '../../src/app.ts';
import { plainFeatures, plainToolbox } from '../../src/cli/tools.ts';
import { createSchema } from '../../src/core/config/schema.ts';
import { specOf } from '../../src/core/tools/tool.ts';
import { EVENTS_PATH } from '../../src/platforms/slack/manifest.ts';
import { WEBHOOK_PATH } from '../../src/platforms/telegram/webhook.ts';
import { chatCommands } from '../support/features.ts';

const RECORD = 'test/release/surface.txt';

const sourceOf = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => fs.readFileSync(`${folder}/${name}`, 'utf8'))
    .join('\n');
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1).find(Boolean) ?? '');

/** The table cannot be imported, since its file runs the CLI. */
function cli() {
  const entries = [...sourceOf('src/cli').matchAll(/name: '([a-z ]+)',\s+usage:((?:\s*'[^']*'\s*\+?)+)/g)];
  return entries.flatMap(([, name, quoted]) => {
    const usage = found(quoted, /'([^']*)'/g).join('');
    const required = usage.replace(/\[[^\]]*\]/g, '').match(/\S+/g) ?? [];
    const flags = found(usage, /(--[a-z-]+)/g).map((flag) => `flag steward ${name} ${flag}`);
    return [['command steward', name, ...required].join(' '), ...flags];
  });
}

/** The schema lists the keys of a section when it meets one that it does not know. */
function keys(parse, path = []) {
  const listedAt = (at) => {
    const text = JSON.stringify(at.reduceRight((value, key) => ({ [key]: value }), { qqqqqqqqqqqq: 1 }));
    const said = parse('probe.yaml', text).problems.map(({ message }) => message);
    return /Unknown key "q+".*Use one of (.*)\./.exec(said.join('\n'))?.[1].split(', ');
  };
  const under = listedAt(path) ? path : [...path, 'any'];
  return (listedAt(under) ?? []).flatMap((key) => [[...under, key].join('.'), ...keys(parse, [...under, key])]);
}

function routes() {
  const [gateway, dashboard] = [sourceOf('src/gateway'), sourceOf('src/dashboard')];
  const pages = found(dashboard, /\['([a-z]*)', \w+Page\]|\b(?:name|visit\.page) === '([a-z]+)'/g);
  const paths = found(gateway, /\bpath(?: === |\.startsWith\()'(\/[^']*)'/g);
  return [...paths, WEBHOOK_PATH, EVENTS_PATH, ...pages.map((page) => `/dashboard/${page}`)];
}

const VARIABLE = /\benv\??\.([A-Z][A-Z_]+)\b|\b(STEWARD_[A-Z_]+)\b|'([A-Z_]+_(?:KEY|TOKEN|URL|PROXY|SECRET))'/g;

export function surface(): string[] {
  const features = plainFeatures();
  const schema = createSchema(undefined, builtInPlatforms);
  const each = (kind, names) => [...names].map((name) => `${kind} ${name}`);
  const tools = plainToolbox().builtIn.map(
    (tool) => `${tool.name}(${((specOf(tool).schema as any).required ?? []).toSorted().join(', ')})`,
  );
  const lines = [
    ...cli(),
    ...each(
      'chat',
      chatCommands().map(({ name }) => name),
    ),
    ...each(
      'button',
      [...features.collect('decisions'), ...features.collect('installDecisions')].flatMap(({ verbs }) => verbs),
    ),
    ...each('steward.yaml', keys(schema.parseInstall)),
    ...each('client.yaml', keys(schema.parseClient)),
    ...each('variable', found(sourceOf('src'), VARIABLE)),
    ...each('tool', tools),
    ...each('route', routes()),
  ];
  return [...new Set(lines)].sort();
}

export const recorded = (): string[] => fs.readFileSync(RECORD, 'utf8').split(/\r?\n/).filter(Boolean);

if (process.argv[1] === fileURLToPath(import.meta.url))
  fs.writeFileSync(RECORD, `${[...new Set([...recorded(), ...surface()])].sort().join('\n')}\n`);
