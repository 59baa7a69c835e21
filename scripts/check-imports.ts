// Checks the import rules in docs/architecture.md. Type-only and dynamic imports count too.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from '@babel/parser';

const EXTENSION_LOADER = 'features/extensions/load.ts';

interface SyntaxNode {
  type?: string;
  value?: unknown;
  source?: SyntaxNode | null;
  argument?: SyntaxNode;
  loc?: { start: { line: number } };
}

const root = path.resolve(process.argv[2] ?? 'src');
const problems: string[] = [];

function* specifiersIn(tree: unknown): Generator<SyntaxNode> {
  if (!tree || typeof tree !== 'object') return;
  const node: SyntaxNode = tree;
  const specifier = node.type === 'TSImportType' ? node.argument : node.source;
  if (specifier) yield specifier;
  for (const child of Object.values(tree)) yield* specifiersIn(child);
}

/** The rule that this import breaks, if any. */
function brokenRule(target: string): string | undefined {
  if (!files.has(target)) return 'it is not a source file';
  return undefined;
}

function checkFile(file: string): string[] {
  const tree = parse(fs.readFileSync(path.join(root, file), 'utf8'), {
    sourceType: 'module',
    plugins: ['typescript'],
    createImportExpressions: true,
    errorRecovery: true,
  });
  const targets = new Set<string>();
  for (const { value, loc } of specifiersIn(tree.program)) {
    const report = (problem: string) => problems.push(`${file}:${loc?.start.line}: ${problem}`);
    if (typeof value !== 'string') {
      if (file !== EXTENSION_LOADER) report('imports a computed path, which cannot be checked');
    } else if (value.startsWith('.')) {
      const target = path.posix.join(path.posix.dirname(file), value);
      const rule = brokenRule(target);
      if (rule) report(`imports ${target}, but ${rule}`);
      targets.add(target);
    }
  }
  return [...targets];
}

function findCycles(graph: Map<string, string[]>): void {
  const seen = new Set<string>();
  const context = (file: string, trail: string[]): void => {
    if (trail.includes(file)) problems.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`);
    if (seen.has(file)) return;
    seen.add(file);
    for (const target of graph.get(file) ?? []) context(target, [...trail, file]);
  };
  for (const file of graph.keys()) context(file, []);
}

const files = new Set(
  fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.replaceAll(path.sep, '/'))
    .sort(),
);
findCycles(new Map([...files].map((file) => [file, checkFile(file)])));

if (problems.length) {
  console.error(problems.join('\n'));
  process.exitCode = 1;
} else console.log(`Imports point one way in all ${files.size} files.`);
