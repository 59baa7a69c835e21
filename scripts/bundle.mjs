// Loading a thousand small files is most of a start, so the source and the libraries that every start needs are bundled.
// Nothing is minified: a stack trace keeps its names, and `node --enable-source-maps` gives it the source's lines.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';

/** With all that they import. Any other library loads from node_modules, on first use. */
const BUNDLED = [
  '@anthropic-ai/sdk',
  'diff',
  'drizzle-orm',
  'get-east-asian-width',
  'grammy',
  'marked',
  'p-queue',
  'pino',
  'stemmer',
  'yaml',
  'zod',
];
/** Native or optional, whoever imports them. */
const NEVER_BUNDLED = ['better-sqlite3', 'encoding', 'supports-color'];
/** grammY's polyfills for what Node has. One is large, and the other works only under its own class name. */
const BUILT_IN = { 'whatwg-url': 'URL', 'abort-controller': 'AbortController' };

const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
const inLibrary = (file) => path.relative('.', file).split(path.sep).includes('node_modules');

const libraries = {
  name: 'libraries',
  setup(build) {
    build.onResolve({ filter: /^[@\w]/ }, ({ path: specifier, importer, kind }) => {
      if (kind === 'entry-point' || isBuiltin(specifier)) return;
      if (Object.hasOwn(BUILT_IN, specifier)) return { path: specifier, namespace: 'built-in' };
      const name = packageOf(specifier);
      // The SDK exports all of Zod. Bundled, all of it would load at every start.
      if (importer === path.resolve('src/sdk.ts')) return { external: true };
      if (inLibrary(importer) ? NEVER_BUNDLED.includes(name) : !BUNDLED.includes(name)) return { external: true };
    });
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path: name }) => ({
      contents: `exports.${BUILT_IN[name]} = globalThis.${BUILT_IN[name]};`,
    }));
    // V8 keeps a module's text in memory, and half of these SDKs' text is comments. The bundle is indented again.
    build.onLoad({ filter: /node_modules.(@anthropic-ai|grammy).*\.m?js$/ }, async ({ path: file }) => {
      const options = { minifyWhitespace: true, sourcemap: 'inline', sourcefile: path.basename(file) };
      return { contents: (await build.esbuild.transform(fs.readFileSync(file, 'utf8'), options)).code };
    });
    // `z` is an object that holds all of Zod and its translations. As a namespace, only what is used stays.
    build.onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
      contents: fs.readFileSync(file, 'utf8').replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    }));
  },
};

function licences(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8') : ''}`;
  });
}

/** All files lie side by side, as each `fork` expects. */
export async function bundle(folder) {
  const { build } = await import('esbuild');
  const children = fs.readdirSync('src', { recursive: true }).filter((file) => file.endsWith('child.ts'));
  const { metafile } = await build({
    entryPoints: ['cli/main.ts', 'sdk.ts', ...children].map((file) => path.join('src', file)),
    outdir: folder,
    entryNames: '[name]',
    chunkNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    sourcemap: true,
    sourcesContent: false,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
    // For the CommonJS among the libraries.
    banner: {
      js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
    },
    plugins: [libraries],
  });
  fs.writeFileSync(path.join(folder, 'LICENSES.txt'), licences(Object.keys(metafile.inputs)).join('\n\n'));
}
