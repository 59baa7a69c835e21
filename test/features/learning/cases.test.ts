import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { clientCases, saveCase } from '../../../src/features/learning/cases/files.ts';
import { parseCase } from '../../../src/features/learning/cases/format.ts';
import { failedChecks } from '../../../src/features/learning/trials/checks.ts';
import { steward } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';
import { COLUMNS, followSkill, NAME, skillWith } from './rig.ts';

test('case files are read as people save them, and a broken one is named and fails the test', async (t) => {
  const folder = `clients/acme/cases/${NAME}`;
  const text =
    '# Mine\r\nrequest: 周报\r\nfiles:\r\n  sales.csv: north,4100\r\nchecks:\r\n  contains: 4100\r\ncriteria:\r\n';
  const [head, tail] = text.split('周报');
  const { run, env, home, model } = await steward(t, {
    [`skills/systems/${NAME}/SKILL.md`]: skillWith(COLUMNS),
    [`${folder}/bom.yaml`]: `\uFEFF${text}`,
    [`${folder}/wide.YML`]: Buffer.from(`\uFEFF${text}`, 'utf16le'),
    [`${folder}/gb.yaml`]: Buffer.concat([Buffer.from(head), Buffer.from('d6dcb1a8', 'hex'), Buffer.from(tail)]),
    [`${folder}/._bom.yaml`]: '\0',
  });
  env.STEWARD_EMBEDDINGS = 'off';
  model.respond = followSkill;
  const testIt = () => run(['skills', 'test', NAME, '--client', 'acme']);
  const good = await testIt();
  assert.equal(good.status, 0, good.stdout + good.stderr);
  assert.match(good.stdout, /3 of 3 passed/);
  assert.ok(model.requests.every(({ body }) => JSON.stringify(body.messages[0]).includes('周报')));

  const bad = {
    colon: ['request: Go\ncriteria:\n  - Columns: all five', /criteria\.0: must be text\. Put it in quotes/],
    empty: ['', /the file: /],
    escape: ['request: Go\nfiles: { ../x: y }', /files/],
    missing: ['criteria: Short', /request: is missing/],
    pattern: ['request: Go\nchecks: { matches: "(" }', /checks\.matches\.0: Invalid regular expression/],
    syntax: ['request: [', /not valid YAML/],
    typo: ['request: Go\nchecks: { contain: x }', /contain/],
    clash: ['request: Go\nfiles: { a: one, a/b: two }', /not checked/],
    wrong: ['request: Go\nchecks: { contains: Profit }', /FAILED.*contains: Profit; 2 tool calls had no recording/],
  } as const;
  for (const [name, [content]] of Object.entries(bad)) home.write(`${folder}/${name}.yaml`, content);
  const { status, stdout, stderr } = await testIt();
  const lines = (stdout + stderr).split('\n');
  assert.equal(status, 1);
  for (const [name, [, reason]] of Object.entries(bad))
    assert.match(lines.find((line) => line.includes(`/${name}.yaml`)) ?? name, reason);
  assert.match(stdout + stderr, /3 of 12 passed/);
});

test('a recent, varied few are kept, and one that a person edited is never dropped', () => {
  const home = scratch();
  const client: any = { folder: home.dir, settings: { trials: { cases: 3 } } };
  const kept = () => clientCases(client, NAME).cases;
  const requests = () => kept().map((one) => one.case.request);
  let second = 0;
  function keep(request, more = {}) {
    const known = kept().map(({ file }) => file);
    saveCase(client, NAME, { request, ...more });
    const { file } = kept().find((one) => !known.includes(one.file));
    fs.utimesSync(home.path(file), ++second, second);
    return file;
  }
  fs.appendFileSync(home.path(keep('Edited by hand')), '# Keep\n');
  keep('Corrected once', { regression: true });
  keep('Which invoices are overdue?');
  for (let week = 1; week <= 6; week++) keep(`Make the weekly sales report for the northern region, week ${week}`);
  assert.equal(requests().filter((one) => one.includes('weekly')).length, 1);
  assert.match(String(requests()), /week 6/);
  assert.match(String(requests()), /invoices/);

  for (const request of ['需要本周的销售周报', 'Compare margins by owner', 'Summarise returns since May'])
    keep(request);
  assert.deepEqual(requests().sort(), [
    'Compare margins by owner',
    'Corrected once',
    'Edited by hand',
    'Summarise returns since May',
    '需要本周的销售周报',
  ]);
});

test('each kind of check passes what it should and fails what it should', () => {
  const fails = (checks, answer, calls = []) =>
    failedChecks(parseCase(`request: Go\nchecks: { ${checks} }`).checks, { answer, calls });
  const schema = 'schema: { type: object, required: [total], properties: { total: { type: number, minimum: 1 } } }';
  for (const [checks, right, wrong] of [
    ['contains: Owner', 'the owner', 'ownership'],
    ['contains: [1.50, 007]', '1.50 for 007', '1.5 for 007'],
    ['contains: 负责人', '地区和负责人', '地区'],
    ['omits: sorry', 'Done.', 'Sorry!'],
    ["matches: '^total: \\d+$'", 'Sales\nTotal: 4', 'Total: four'],
    ["matches: '^(a+)+$'", 'aa', `${'a'.repeat(60)}!`],
    ['min_length: 3', 'abc', '😀😀'],
    ['max_length: 2', '😀😀', 'abc'],
    [schema, 'Here:\n```json\n{"total": 4}\n```', '{"total": 0}'],
    [schema, '{"total": 4}', 'four'],
  ]) {
    assert.deepEqual(fails(checks, right), [], checks);
    assert.equal(fails(checks, wrong).length, 1, checks);
  }
  const wrote = [{ tool: 'write_file', input: { content: 'Owner' }, acts: true, from: 'scratch' }];
  assert.deepEqual(fails('calls: write_file, never_calls: send_file, contains: Owner', 'Saved.', wrote), []);
  assert.deepEqual(fails('calls: read_file, never_calls: write_file', 'Saved.', wrote), [
    'calls: read_file',
    'never_calls: write_file',
  ]);
  assert.deepEqual(fails('', ''), ['no answer']);
});
