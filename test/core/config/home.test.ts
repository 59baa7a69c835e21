import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { builtInPlatforms } from '../../../src/app.ts';
import { prepareHome, resolveHome } from '../../../src/core/clients/home.ts';
import { readEnvironment, readVariables, saveVariable } from '../../../src/core/config/environment.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { redact } from '../../../src/core/util/secrets.ts';
import { scratch } from '../../support/scratch.ts';

const modeOf = (file) => fs.statSync(file).mode & 0o777;

test('the home is STEWARD_HOME, else ~/.steward', () => {
  assert.equal(resolveHome({ HOME: '/h', STEWARD_HOME: '' }), '/h/.steward');
  assert.equal(resolveHome({ HOME: '/h', STEWARD_HOME: '~/bot' }), '/h/bot');
  assert.equal(resolveHome({ STEWARD_HOME: 'bot' }), path.resolve('bot'));
});

test('a new home is private and gets the examples, even after an interrupted copy', () => {
  const home = scratch({ 'home/.copying-clients-0/acmecorp/voice.md': 'half' }).path('home');
  prepareHome(home);
  assert.equal(modeOf(home), 0o700);
  assert.ok(!fs.readdirSync(home).some((name) => name.startsWith('.')));
  fs.cpSync(path.join(home, 'clients/_template'), path.join(home, 'clients/new'), { recursive: true });
  const source = new SettingsSource(home, { platforms: builtInPlatforms });
  assert.deepEqual([[...source.current().clients.keys()], source.problems()], [['acmecorp', 'new', 'techfounder'], []]);
  for (const { id, channels, shared_channels } of source.current().clients.values()) {
    assert.deepEqual([...channels, ...shared_channels], []);
    const folder = path.join(home, 'clients', id);
    const bytes = fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);
    assert.ok(bytes < 3000, `${id} has ${bytes} bytes`);
  }
});

test("a command's first use of a home survives another's copy, which grows while it is cleared away", (t) => {
  const home = scratch({ '.copying-skills-0/core/voice/SKILL.md': 'half' });
  const { rmSync } = fs;
  t.mock.method(fs, 'rmSync', (file, options) => {
    if (file === home.path('.copying-skills-0')) throw Object.assign(new Error('not empty'), { code: 'ENOTEMPTY' });
    rmSync(file, options);
  });
  prepareHome(home.dir);
  assert.ok(home.exists('skills/core/voice/SKILL.md') && home.exists('clients/_template'));
});

test('a home with its own clients gets no examples', () => {
  const home = scratch({ 'clients/mine/voice.md': '' });
  prepareHome(home.dir);
  assert.deepEqual(fs.readdirSync(home.path('clients')), ['mine']);
});

test('a home that cannot be made names the fix', () => {
  assert.throws(() => prepareHome(scratch({ file: '' }).path('file')), { name: 'UserError', message: /STEWARD_HOME/ });
});

test('.env is read as people save it', () => {
  const lines = [
    '\ufeffA=1',
    '# note',
    '',
    ' export B = two words  # note',
    'C="a # \\"b\\"" # note',
    "D='x\\n'",
    'E=redis://h/0#x=y',
    'F="one',
    'two"',
    'G＝“curly”',
    'EMPTY= # note',
  ];
  assert.deepEqual(readVariables(scratch({ '.env': lines.join('\r\n') }).path('.env')), {
    A: '1',
    B: 'two words',
    C: 'a # "b"',
    D: 'x\\n',
    E: 'redis://h/0#x=y',
    F: 'one\ntwo',
    G: 'curly',
  });
});

test('a bad line of .env is named, and never quoted', () => {
  for (const line of ['hunter2-pasted', 'KEY="hunter2']) {
    assert.throws(
      () => readVariables(scratch({ '.env': `A=1\n${line}\nB="2"\n` }).path('.env')),
      ({ name, message }) => name === 'UserError' && message.includes('.env:2: ') && !message.includes('hunter2'),
    );
  }
});

test('the process wins unless its value is empty, and secrets from both are hidden', () => {
  const home = scratch({ '.env': 'A_TOKEN=from-the-file\nB=file\n' });
  const environment = readEnvironment(home.dir, { A_TOKEN: 'from-the-process', B: '', C: '' });
  assert.deepEqual(environment, { A_TOKEN: 'from-the-process', B: 'file' });
  assert.equal(redact('from-the-file from-the-process'), '[redacted] [redacted]');
});

test('a saved variable reads back, in a private file that keeps its other lines', () => {
  const home = scratch({ '.env': '# keys\nexport A="old\nvalue"\nB=2' });
  const awkward = ' a "b" \\n $c #d\ne';
  saveVariable(home.dir, 'A', 'new');
  saveVariable(home.dir, 'C', awkward);
  assert.ok(home.read('.env').startsWith('# keys\nA=new\nB=2\n'));
  assert.deepEqual(readVariables(home.path('.env')), { A: 'new', B: '2', C: awkward });
  saveVariable(home.path('new'), 'A', '1');
  assert.deepEqual([modeOf(home.path('.env')), modeOf(home.path('new/.env'))], [0o600, 0o600]);
});
