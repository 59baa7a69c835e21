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

test('imports that point down pass, whatever comments and strings say', () => {
  const { status, stderr } = checkImports({
    'cli/main.ts': "import 'zod'; import '../channels/slack/a.ts'; await import('./b.ts');",
    'cli/b.ts': '',
    'channels/slack/a.ts': "export * from '../../base/a.ts';",
    'base/a.ts': "// import '../cli/b.ts'\nexport const text = `import('../cli/b.ts')`;",
  });
  assert.deepEqual([status, stderr], [0, '']);
});

test('every kind of wrong import is named with its place', () => {
  const { status, stderr } = checkImports({
    'cli/a.ts': '',
    'base/up.ts': [
      "import type { A } from '../cli/a.ts';",
      "export { b } from '../cli/a.ts';",
      "const load = () => import('../cli/a.ts');",
      "type B = import('../cli/a.ts').B;",
      'await import(name);',
      "import '../../test/fake.ts';",
    ].join('\n'),
    'misc/a.ts': '',
    'queue/a.ts': "import '../store/a.ts';",
    'store/a.ts': "import type { B } from './b.ts';",
    'store/b.ts': "await import('./a.ts');",
  });
  assert.equal(status, 1);
  assert.deepEqual(stderr.trim().split('\n'), [
    'base/up.ts:5: imports a computed path, which cannot be checked',
    'base/up.ts:6: imports ../test/fake.ts, but it is not a source file',
    'cycle: store/a.ts -> store/b.ts -> store/a.ts',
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
