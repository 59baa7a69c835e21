// Checks the import rules in docs/architecture.md. Type-only and dynamic imports count too.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from '@babel/parser';

/** What each top-level part of src/ may import, besides its own files. */
const ALLOWED: Record<string, string[]> = {
  core: [],
  models: ['core'],
  platforms: ['core'],
  features: ['core'],
  cluster: ['core', 'features'],
  'sdk.ts': ['core', 'platforms'],
  'app.ts': ['core', 'platforms', 'features'],
  cli: ['core', 'models', 'platforms', 'features', 'cluster', 'app.ts', 'sdk.ts'],
};

const HOLDS_REGISTRY = /^(core\/(ingress|runtime)|cluster|cli)\//;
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
function brokenRule(file: string, target: string): string | undefined {
  if (!files.has(target)) return 'it is not a source file';
  if (target === 'core/clients/registry.ts' && !HOLDS_REGISTRY.test(file))
    return 'only routing and wiring hold the registry';
  const [part = '', folder] = file.split('/');
  const [targetPart = '', targetFolder, ...rest] = target.split('/');
  const inside = rest.join('/');
  if (part === targetPart && folder === targetFolder) return undefined;
  if (part !== targetPart && !ALLOWED[part]?.includes(targetPart)) return `${part} may not import ${targetPart}`;
  if (targetPart === 'features') {
    const entry = part === 'app.ts' ? 'feature.ts' : 'index.ts';
    return inside === entry ? undefined : `from here, a feature is imported only through its ${entry}`;
  }
  // Files directly in platforms/, and its markdown/ folder, are shared by all platforms.
  if (targetPart === 'platforms' && inside && targetFolder !== 'markdown') {
    const allowed = part === 'app.ts' ? inside === 'platform.ts' : part === 'cli' && targetFolder === 'terminal';
    return allowed ? undefined : 'only app.ts imports a platform, through its platform.ts';
  }
  if (file.startsWith('core/util/')) return 'core/util imports nothing else';
  return undefined;
}

function checkFile(file: string): string[] {
  if (!ALLOWED[file.split('/')[0] ?? '']) problems.push(`${file}: its folder has no rule in scripts/check-imports.ts`);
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
      const rule = brokenRule(file, target);
      if (rule) report(`imports ${target}, but ${rule}`);
      targets.add(target);
    }
  }
  return [...targets];
}

/** Which features each feature imports. */
function featureGraph(imports: Map<string, string[]>): Map<string, string[]> {
  const featureOf = (file: string) => /^features\/[^/]+/.exec(file)?.[0];
  const graph = new Map<string, string[]>();
  for (const [file, targets] of imports) {
    const feature = featureOf(file);
    const others = targets.flatMap((target) => featureOf(target) ?? []).filter((other) => other !== feature);
    if (feature) graph.set(feature, [...new Set([...(graph.get(feature) ?? []), ...others])]);
  }
  return graph;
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
const imports = new Map([...files].map((file) => [file, checkFile(file)]));
findCycles(imports);
findCycles(featureGraph(imports));

if (problems.length) {
  console.error(problems.join('\n'));
  process.exitCode = 1;
} else console.log(`Imports point one way in all ${files.size} files.`);
