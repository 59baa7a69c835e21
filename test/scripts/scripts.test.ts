import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { packagePath } from '../../src/core/util/files.ts';
import { scratch } from '../support/scratch.ts';

const checkImports = (files) =>
  spawnSync(process.execPath, ['--import', 'tsx', packagePath('scripts/check-imports.ts'), scratch(files).dir], {
    encoding: 'utf8',
  });

test('imports that follow the rules pass, whatever comments and strings say', () => {
  const { status, stderr } = checkImports({
    'app.ts': "import './features/a/feature.ts'; import './platforms/slack/platform.ts';",
    'cli/main.ts': "import 'zod'; import '../app.ts'; await import('../core/clients/registry.ts');",
    'features/a/feature.ts': "import '../b/index.ts';",
    'features/b/index.ts': "export * from '../../core/util/a.ts';",
    'platforms/slack/platform.ts': "import '../markdown/split.ts';",
    'platforms/markdown/split.ts': '',
    'core/clients/registry.ts': '',
    'core/util/a.ts': "// import '../../app.ts'\nexport const text = `import('../../app.ts')`;",
  });
  assert.deepEqual([status, stderr], [0, '']);
});

test('every kind of wrong import is named with its place', () => {
  const { status, stderr } = checkImports({
    'cli/a.ts': "import '../platforms/slack/api.ts';",
    'core/agent/up.ts': [
      "import type { A } from '../../features/a/index.ts';",
      "export { b } from '../../features/a/index.ts';",
      "const load = () => import('../../features/a/index.ts');",
      "type B = import('../../features/a/index.ts').B;",
      'await import(name);',
      "import '../../../test/fake.ts';",
    ].join('\n'),
    'core/clients/registry.ts': '',
    'core/store/a.ts': "import type { B } from './b.ts';",
    'core/store/b.ts': "await import('./a.ts');",
    'core/util/a.ts': "import '../store/a.ts';",
    'features/a/index.ts': '',
    'features/a/tool.ts': "import '../b/tool.ts';\nimport '../../core/clients/registry.ts';",
    'features/b/tool.ts': "import '../a/index.ts';",
    'misc/a.ts': '',
    'platforms/slack/api.ts': '',
  });
  assert.equal(status, 1);
  assert.deepEqual(stderr.trim().split('\n'), [
    'cli/a.ts:1: imports platforms/slack/api.ts, but only app.ts imports a platform, through its platform.ts',
    ...[1, 2, 3, 4].map(
      (line) => `core/agent/up.ts:${line}: imports features/a/index.ts, but core may not import features`,
    ),
    'core/agent/up.ts:5: imports a computed path, which cannot be checked',
    'core/agent/up.ts:6: imports ../test/fake.ts, but it is not a source file',
    'core/util/a.ts:1: imports core/store/a.ts, but core/util imports nothing else',
    'features/a/tool.ts:1: imports features/b/tool.ts, but from here, a feature is imported only through its index.ts',
    'features/a/tool.ts:2: imports core/clients/registry.ts, but only routing and wiring hold the registry',
    'misc/a.ts: its folder has no rule in scripts/check-imports.ts',
    'cycle: core/store/a.ts -> core/store/b.ts -> core/store/a.ts',
    'cycle: features/a -> features/b -> features/a',
  ]);
});

test('a build runs, spares the chunks of a running bot until pruned, and leaves the last build when it fails', () => {
  const project = scratch({
    'package.json': JSON.stringify({ type: 'module' }),
    'src/cli/main.ts': "await import('../tools/late.ts');",
    'src/tools/late.ts': "console.log('one' as string);",
    'src/tools/html-child.ts': 'process.exit();',
    'src/sdk.ts': 'export const one = 1;',
    'dist/cli/old.js': '',
    'dist/tools/old.js': '',
  });
  const node = (...args) => spawnSync(process.execPath, args, { cwd: project.dir, encoding: 'utf8' });
  const build = (...args) => node(packagePath('scripts/build.mjs'), ...args).status;
  const built = () =>
    fs
      .readdirSync(project.path('dist'), { recursive: true })
      .filter((file) => file.endsWith('.js'))
      .map((file) => file.replace(/-[A-Z\d]{8}/, ''))
      .sort();
  assert.equal(build(), 0);
  assert.deepEqual(built(), ['cli/html-child.js', 'cli/late.js', 'cli/main.js', 'cli/sdk.js']);
  fs.accessSync(project.path('dist/cli/main.js'), fs.constants.X_OK);

  project.write('src/tools/late.ts', "\n\nthrow new Error('two');");
  assert.equal(build(), 0);
  assert.deepEqual(built(), ['cli/html-child.js', 'cli/late.js', 'cli/late.js', 'cli/main.js', 'cli/sdk.js']);
  assert.equal(build('--prune'), 0);
  assert.deepEqual(built(), ['cli/html-child.js', 'cli/late.js', 'cli/main.js', 'cli/sdk.js']);

  project.write('src/cli/main.ts', "import './missing.ts';");
  assert.notEqual(build(), 0);
  assert.ok(node('--enable-source-maps', 'dist/cli/main.js').stderr.includes(`${project.path('src/tools/late.ts')}:3`));
});
