// Writes docs/tools.md from the tools' own definitions. A test fails when the page is out of date.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { specOf, type Tool } from '../src/core/tools/tool.ts';
import { plainToolbox } from '../test/support/features.ts';

const AFTER_A_CRASH = { reads: 'runs again', repeatable: 'runs again', once: 'asks before it runs again' };

interface Schema {
  type?: string;
  enum?: string[];
  items?: Schema;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

function typeOf({ type, enum: choices, items, properties, required }: Schema): string {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(' or ');
  if (items) return `list of ${typeOf(items)}`;
  const fields = Object.keys(properties ?? {}).map((name) => `${name}${required?.includes(name) ? '' : '?'}`);
  return fields.length ? `\`{${fields.join(', ')}}\`` : (type ?? 'any');
}

function entry(tool: Tool): string {
  const { properties = {}, required = [] } = specOf(tool).schema as Schema;
  const traits = [
    `Default: \`${tool.policy}\``,
    `after a crash it ${AFTER_A_CRASH[tool.effect]}`,
    tool.asksAfterOutsideText && 'always asks after outside text',
    tool.asks && 'some calls always ask',
    tool.teamOnly && "not offered where the client's own people read",
  ];
  const argumentLines = Object.entries(properties).map(
    ([name, schema]) =>
      `- \`${name}\` (${typeOf(schema)}${required.includes(name) ? '' : ', optional'})${schema.description ? `: ${schema.description}` : ''}`,
  );
  return [`### ${tool.name}`, tool.description, argumentLines.join('\n'), `${traits.filter(Boolean).join('; ')}.`]
    .filter(Boolean)
    .join('\n\n');
}

export function toolReference(): string {
  const { builtIn } = plainToolbox();
  return `${[
    '# Tools',
    'Written by `npm run docs:tools` from the definitions, in the words that the model reads. `tools` in the\n[configuration](configuration.md) overrides a default. A tool that cannot work on an install is not offered, and `/tools`\nand `steward doctor` say what it needs.',
    '## In every request',
    ...builtIn.filter(({ deferred }) => !deferred).map(entry),
    '## Found by search',
    ...builtIn.filter(({ deferred }) => deferred).map(entry),
  ].join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fs.writeFileSync('docs/tools.md', toolReference());
