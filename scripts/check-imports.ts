// Checks that imports in src/ point only downward and form no cycle. Type-only and dynamic imports count too.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from '@babel/parser';

/** A folder may import from itself and from any row below its own. */
const ROWS = [
  ['cli'],
  ['shards'],
  ['gateway', 'worker', 'dashboard'],
  ['commands'],
  ['learning', 'importers', 'keeping', 'records'],
  ['forgetting'],
  ['agent'],
  ['tools'],
  ['memory', 'skills', 'schedules'],
  ['approvals', 'search', 'budget', 'timers'],
  ['clients'],
  ['channels', 'models', 'queue', 'store'],
  ['base'],
];

interface SyntaxNode {
  type?: string;
  value?: unknown;
  source?: SyntaxNode | null;
  argument?: SyntaxNode;
  loc?: { start: { line: number } };
}

const root = path.resolve(process.argv[2] ?? 'src');
const problems: string[] = [];
const folderOf = (file: string): string => file.split('/')[0] ?? '';
const rowOf = (file: string): number => ROWS.findIndex((row) => row.includes(folderOf(file)));

function* specifiersIn(tree: unknown): Generator<SyntaxNode> {
  if (!tree || typeof tree !== 'object') return;
  const node: SyntaxNode = tree;
  const specifier = node.type === 'TSImportType' ? node.argument : node.source;
  if (specifier) yield specifier;
  for (const child of Object.values(tree)) yield* specifiersIn(child);
}

function faultIn(file: string, target: string): string | undefined {
  if (!files.has(target)) return `imports ${target}, which is not a source file`;
  if (folderOf(file) === folderOf(target) || rowOf(target) < 0 || rowOf(target) > rowOf(file)) return undefined;
  return `imports ${target}, which is ${rowOf(target) === rowOf(file) ? 'in the same row' : 'in a higher row'}`;
}

function checkFile(file: string): string[] {
  if (rowOf(file) < 0) problems.push(`${file}: its folder has no row in scripts/check-imports.ts`);
  const tree = parse(fs.readFileSync(path.join(root, file), 'utf8'), {
    sourceType: 'module',
    plugins: ['typescript'],
    createImportExpressions: true,
    errorRecovery: true,
  });
  const targets = new Set<string>();
  for (const { value, loc } of specifiersIn(tree.program)) {
    const report = (fault?: string) => fault && problems.push(`${file}:${loc?.start.line}: ${fault}`);
    if (typeof value !== 'string') report('imports a computed path, which cannot be checked');
    else if (value.startsWith('.')) {
      const target = path.posix.join(path.posix.dirname(file), value);
      report(faultIn(file, target));
      targets.add(target);
    }
  }
  return [...targets];
}

function findCycles(graph: Map<string, string[]>): void {
  const seen = new Set<string>();
  const visit = (file: string, trail: string[]): void => {
    if (trail.includes(file)) problems.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`);
    if (seen.has(file)) return;
    seen.add(file);
    for (const target of graph.get(file) ?? []) visit(target, [...trail, file]);
  };
  for (const file of graph.keys()) visit(file, []);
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
