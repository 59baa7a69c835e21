import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { marked } from 'marked';

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
const manual = filesIn('docs').filter((file) => file.endsWith('.md'));
const pages = ['README.md', 'README.zh.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...manual];

/** A page's links, and the anchors that GitHub gives its headings. */
function read(page) {
  const [links, anchors] = [[] as string[], new Set()];
  marked.walkTokens(marked.lexer(fs.readFileSync(page, 'utf8')), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
    if (token.type === 'html') links.push(...[...token.text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, to]) => to));
    if (token.type !== 'heading') return;
    const slug = token.text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  });
  return { links: links.filter((link) => !/^[a-z]+:/.test(link)), anchors };
}

function resolves(from, link) {
  const [file, anchor] = decodeURIComponent(link).split('#');
  const target = file ? path.join(path.dirname(from), file) : from;
  return fs.existsSync(target) && (!anchor || read(target).anchors.has(anchor));
}

test('every relative link and anchor in the docs resolves', () => {
  const links = pages.flatMap((page) => read(page).links.map((link) => [page, link]));
  assert.ok(links.length > pages.length);
  assert.deepEqual(
    links.filter(([page, link]) => !resolves(page, link)),
    [],
  );
});

test('the README lists every page', () => {
  const listed = read('README.md').links.map((link) => link.split('#')[0]);
  assert.deepEqual(
    manual.filter((page) => !listed.includes(page)),
    [],
  );
});

test('every page that the code names exists', () => {
  const named = ['src', 'bench', 'scripts', 'clients', 'deploy']
    .flatMap(filesIn)
    .flatMap((file) => fs.readFileSync(file, 'utf8').match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  assert.deepEqual(
    named.filter((link) => !resolves('README.md', link)),
    [],
  );
});

test('every source or test path that the docs name exists', () => {
  const named = pages.flatMap(
    (page) => fs.readFileSync(page, 'utf8').match(/(?<=`)(?:src|test)\/[\w./-]+(?=`)/g) ?? [],
  );
  assert.ok(named.includes('src/app.ts'));
  assert.deepEqual(
    named.filter((file) => !fs.existsSync(file)),
    [],
  );
});
