import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import fc from 'fast-check';
import { TEAM_SCOPE } from '../../../src/core/chat/audience.ts';
import { setProxies } from '../../../src/core/network/proxies.ts';
import { versionsOf } from '../../../src/features/files/versions.ts';
import { resolveWorkspacePath } from '../../../src/features/files/workspace.ts';
import { allBackground } from '../../../src/features/shell/background.ts';
import { Output } from '../../../src/features/shell/output.ts';
import { shellTools } from '../../../src/features/shell/tools.ts';
import { testClock } from '../../support/clock.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, LEAD, resultsIn, STAFF, textIn } from '../../support/world.ts';

const works = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status === 0;
const real = { skip: !works && !process.env.CI && 'bubblewrap does not work here' };
const SHARED = { audience: 'shared', clientFacing: true };
const DM = { audience: 'private:slack:U1', clientFacing: false };
const skill = (name, more = '') => `---\nname: ${name}\ndescription: Does ${name}.\n${more}---\nSteps.\n`;

function setUp(t, sandbox = {}) {
  const disk = scratch({
    '.env': 'KEY=install-secret',
    'acme/workspace/team.txt': 'team-text\n',
    'acme/workspace/shared/open.txt': 'open-text\n',
    'acme/private/slack-U1/mine.txt': 'mine-text\n',
    'skills/systems/count/SKILL.md': skill('count'),
    'skills/systems/count/run.sh': 'echo counted\n',
    'skills/systems/margins/SKILL.md': skill('margins', 'metadata:\n  audience: team\n'),
    'skills/staging/draft/SKILL.md': skill('draft'),
  });
  const limits = { network: false, timeout_seconds: 60, memory_mb: 256, output_chars: 2000 };
  const client: any = {
    home: disk.dir,
    folder: disk.path('acme'),
    clock: testClock(),
    settings: { timezone: 'UTC', tools: {}, sandbox: { engine: 'bubblewrap', ...limits, ...sandbox } },
    namesAnotherClient: () => false,
  };
  const family = shellTools();
  t.after(() => family.close());
  const run = async (command, { scope = TEAM_SCOPE, signal = new AbortController().signal, ...input }: any = {}) =>
    (
      await family.tools[0].run({ command, ...input }, {
        client,
        scope,
        signal,
        conversation: scope,
        requester: {},
      } as any)
    ).text;
  return { disk, client, family, run };
}

/** A `sleep` that can be told from every other on the host. */
function sleeper() {
  const command = `sleep 90.${randomInt(1e9)}`;
  const lines = () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).split('\n');
  return { command, count: () => lines().filter((line) => line === command).length };
}

test('output keeps its start and end in whole characters', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', '发', '😀') }));
  const property = fc.property(chunks, fc.integer({ min: 1, max: 40 }), (pieces, limit) => {
    const [output, whole] = [new Output(limit), pieces.join('')];
    for (const piece of pieces) output.add(piece);
    if (whole.length <= limit) return assert.equal(output.text, whole);
    const [head, note, tail] = output.text.split('\n');
    assert.ok(output.text.isWellFormed() && whole.startsWith(head) && whole.endsWith(tail));
    assert.ok(head.length + tail.length <= limit && head.length + tail.length >= limit - 2);
    assert.match(note, new RegExp(` ${whole.length - head.length - tail.length} of ${whole.length} `));
  });
  fc.assert(property, { seed: 5 });
});

for (const engine of ['bubblewrap', 'fallback']) {
  const options = engine === 'bubblewrap' ? real : {};

  test(`${engine}: a command reaches what its conversation may, and no more`, options, async (t) => {
    const { disk, run } = setUp(t, { engine });
    fs.symlinkSync(disk.path('.env'), disk.path('acme/workspace/link'));
    process.env.SANDBOX_TEST_KEY = 'variable-secret';
    const look = `cat team.txt open.txt private/mine.txt link ${disk.path('.env')}; env; ls /skills; sh /skills/count/run.sh`;
    const [team, shared, dm] = await Promise.all([
      run(`${look}; echo 发票 > 报告.txt; ln -s /tmp made; cp team.txt /skills/count/run.sh`),
      run(`${look}; cat ../team.txt; cp open.txt private/note.txt`, { scope: SHARED }),
      run(`${look}; echo kept > private/note.txt; exit 3`, { scope: DM }),
    ]);
    const found = (text) => text.match(/\w+-text|\w+-secret|^(margins|draft|counted)$/gm);
    assert.deepEqual(found(dm), ['team-text', 'mine-text', 'margins', 'counted'], dm);
    assert.deepEqual(found(team), ['team-text', 'margins', 'counted'], team);
    assert.deepEqual(found(shared), ['open-text', 'counted'], shared);
    assert.match(dm, engine === 'fallback' ? /Exit code 3.*just-bash.*no python/ : /Exit code 3.*bubblewrap/);
    assert.equal(disk.read('acme/workspace/报告.txt'), '发票\n');
    assert.equal(disk.read('acme/private/slack-U1/note.txt'), 'kept\n');
    assert.equal(disk.read('skills/systems/count/run.sh'), 'echo counted\n');
    assert.deepEqual(fs.readdirSync(disk.path('acme/workspace')).sort(), ['link', 'shared', 'team.txt', '报告.txt']);
    assert.deepEqual(fs.readdirSync(disk.path('acme/workspace/shared')), ['open.txt']);
  });

  test(`${engine}: what a command writes stays in its audience, and what it replaces is kept`, options, async (t) => {
    const { disk, run } = setUp(t, { engine });
    const four = 'for i in 1 2 3; do echo n > shared/$i; done; cat team.txt >> shared/open.txt';
    assert.match(await run(`${four}; echo new > team.txt`), /kept of team.txt.*Saved as .*to-share\/open.txt/s);
    assert.equal(disk.read('acme/workspace/to-share/open.txt'), 'open-text\nteam-text\n');
    const dm = await run(`${four}; rm team.txt; mkdir out; mv mine.txt out/`, { scope: DM });
    assert.match(dm, /Not deleted.*team.txt/);
    assert.equal(disk.read('acme/private/slack-U1/out/mine.txt'), 'mine-text\n');
    assert.equal(disk.read('acme/private/slack-U1/shared/open.txt'), 'open-text\nnew\n');
    assert.deepEqual(fs.readdirSync(disk.path('acme/workspace')).sort(), ['shared', 'team.txt', 'to-share']);
    assert.deepEqual(fs.readdirSync(disk.path('acme/workspace/shared')), ['open.txt']);
    assert.equal(disk.read('acme/workspace/shared/open.txt'), 'open-text\n');
    const kept = (audience, relative) =>
      versionsOf({ folder: disk.path('acme') }, { audience, relative }).map(({ real }) =>
        fs.readFileSync(real, 'utf8'),
      );
    assert.deepEqual([kept('team', 'team.txt'), kept(DM.audience, 'mine.txt')], [['team-text\n'], ['mine-text\n']]);

    disk.write('acme/workspace/shared/film', '');
    disk.write('acme/workspace/big', '');
    for (const name of ['shared/film', 'big']) fs.truncateSync(disk.path(`acme/workspace/${name}`), 201 * 2 ** 20);
    assert.match(await run('echo x > new', { scope: DM }), /read-only.*Write in private/s);
    assert.match(await run('rm big; echo x > shared/new'), /no earlier version.*big.*shared\/ was read-only/s);
    assert.ok(!disk.exists('acme/workspace/new') && !disk.exists('acme/workspace/shared/new'));
    assert.deepEqual(fs.readdirSync(disk.path('acme/.sandbox')), []);
  });

  test(`${engine}: each limit says that it was hit`, options, async (t) => {
    const { client, run, disk } = setUp(t, { engine, memory_mb: 40 });
    const hog =
      engine === 'fallback'
        ? 'a=$(printf "%01000000d" 1); for i in $(seq 150); do echo "$i$a" > /tmp/$i; done; sleep 20'
        : `for i in 1 2 3; do python3 -c 'import time; a = b"x" * 20_000_000; time.sleep(20)' & done; wait`;
    const [memory, long] = await Promise.all([run(hog), run('seq 5000')]);
    assert.match(memory, /Ended at the memory limit of 40 MB/);
    assert.match(long, /^1\n2\n[\s\S]*Output limit[\s\S]*\n5000\n\[Exit code 0/);
    const slow = run('touch began; sleep 90', { timeout_seconds: 999 });
    await until('the command', () => disk.exists('acme/workspace/began'));
    client.clock.advance(60_000);
    assert.match(await slow, /time limit of 60 s/);
  });
}

test('ordinary programs run, system folders are read-only, and a home among them is hidden', real, async (t) => {
  const { client, run } = setUp(t);
  const programs = `python3 -c 'print(6*7)'; node -p '"n"+1'; echo e > /dev/stderr; whoami; cat; sleep 90 &`;
  assert.match(await run(programs), /^42\nn1\ne\nsandbox\n\[Exit code 0/);
  assert.match(await run(`# ${'long '.repeat(60_000)}\necho read`), /^read\n/);
  const writable = 'for d in / /usr/bin /etc /dev /skills /tmp .; do test -w $d && echo $d; done';
  assert.match(await run(writable), /^\/tmp\n\.\n\[/);
  assert.match(await run('mkfifo pipe'), /not permitted/);
  assert.match(await run('for i in $(seq 270); do sleep 20 & done; wait'), /limit of 256 processes/);
  assert.doesNotMatch(await run('ls /usr/share/doc'), /no output/);
  client.home = '/usr/share/doc';
  assert.match(await run('ls /usr/share/doc'), /no output/);
});

test('the network is off until it is allowed', real, async (t) => {
  const server = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const { client, run } = setUp(t);
  const get = `node -e 'fetch("http://127.0.0.1:${(server.address() as any).port}").then((r) => r.text()).then(console.log)'`;
  assert.match(await run(get), /ECONNREFUSED/);
  client.settings.sandbox.network = true;
  assert.match(await run(get), /^reached/);
});

test('a command with the network is told of the proxy, unless that has a login', real, async (t) => {
  t.after(() => setProxies({}));
  const told = (HTTPS_PROXY, network) => {
    setProxies({ HTTPS_PROXY });
    return setUp(t, { network }).run('echo "[$https_proxy]"');
  };
  assert.match(await told('proxy.test:3128', true), /^\[http:\/\/proxy\.test:3128\]/);
  assert.match(await told('proxy.test:3128', false), /^\[\]/);
  assert.match(await told('me:password@proxy.test:3128', true), /^\[\]/);
});

test('Stop ends the whole tree, and a mount point in use is closed to the file tools', real, async (t) => {
  const { client, disk, run } = setUp(t);
  const [{ command, count }, stop] = [sleeper(), new AbortController()];
  const result = run(`trap '' TERM; setsid ${command} & (${command} &); ${command}`, {
    scope: DM,
    signal: stop.signal,
  });
  await until('three processes', () => count() === 3);
  assert.match(await run('rmdir private'), /Exit code 1/);
  assert.ok(disk.exists('acme/workspace/private'));
  assert.throws(() => resolveWorkspacePath('private/x', { client, scope: TEAM_SCOPE }), /only in a direct message/);
  stop.abort();
  assert.match(await result, /Stopped/);
  await until('no process', () => count() === 0);
  assert.ok(!disk.exists('acme/workspace/private'));
});

test('a shared folder that is a link is not mounted, and bad input is named', async (t) => {
  const { disk, run } = setUp(t, { engine: 'fallback' });
  fs.rmSync(disk.path('acme/workspace/shared'), { recursive: true });
  fs.symlinkSync(disk.dir, disk.path('acme/workspace/shared'));
  await assert.rejects(run('ls', { scope: SHARED }), /outside the workspace/);
  await assert.rejects(run(' '), /empty/);
  await assert.rejects(run('ls', { timeout_seconds: 0 }), /above 0/);
});

test('where bubblewrap fails, the fallback says why, or the tool is not offered', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const { client, disk, family } = setUp(t, { engine: 'auto' });
  disk.write('bin/bwrap', '#!/bin/sh\necho "no user namespaces" >&2; exit 1\n');
  fs.chmodSync(disk.path('bin/bwrap'), 0o755);
  const { PATH } = process.env;
  process.env.PATH = disk.path('bin');
  const findings = family.toolFindings(client);
  process.env.PATH = PATH;
  assert.match(findings[0].detail, /just-bash.*no user namespaces.*no python/);
  assert.equal(family.tools[0].needs(client), undefined);
  client.settings.sandbox.engine = 'bubblewrap';
  assert.match(family.tools[0].needs(client), /no user namespaces.*docs\/sandbox.md/);
});

const inBackground = (...commands) => ({
  calls: commands.map((command) => ['run_command', { command, background: true }]),
});
const AUTO = { settings: { tools: { run_command: 'auto' } } };

test('through the bot, a command asks first and reports back from the background', real, async (t) => {
  const world = await createWorld(t);
  world.script(inBackground('until [ -e go ]; do sleep 0.05; done; echo total$((6*7))'), { text: 'under way' });
  world.slack.mention(STAFF, ACME, 'add it up');
  world.slack.press(LEAD, await world.card('run_command'), 'Approve');
  await world.sees('under way');
  world.clock.advance(20_000);
  await world.settle();
  world.script({ text: 'it is done' });
  world.home.write('clients/acme/workspace/go', '');
  await world.sees('it is done');
  assert.match(textIn(world.requests().at(-1)), /has ended.*<outside>.*total42.*Exit code 0/);
  assert.deepEqual(allBackground(world.client()), []);
});

test('background commands are few, and end on !stop, !new and request', real, async (t) => {
  const world = await createWorld(t, AUTO);
  const { command, count } = sleeper();
  const { thread, request } = await world.ask('go', { steps: [inBackground(command, command, command, command)] });
  assert.match(resultsIn(request)[3].text, /3 background commands are running/);
  await until('three processes', () => count() === 3);
  const use = (input) => ['use_tool', { name: 'background_commands', input }];
  const [first, second] = allBackground(world.client());
  const listed = await world.ask('end one', { thread, steps: [{ calls: [use({ stop: first.id }), use({})] }] });
  const list = resultsIn(listed.request).at(-1).text;
  assert.ok(list.includes(second.id) && !list.includes(first.id));
  await until('two processes', () => count() === 2);
  for (const order of ['!stop', '!new']) {
    world.slack.mention(STAFF, ACME, order, thread);
    await until('no process', () => count() === 0);
    await world.ask('again', { thread, steps: [inBackground(command)] });
    await until('one process', () => count() === 1);
  }
  world.slack.mention(STAFF, ACME, '!stop');
  await until('a stop from outside the thread', () => count() === 0);
  await world.settle();
  assert.doesNotMatch(world.requests().map(textIn).join(), /has ended/);
});

test('a command dies with the bot, and is reported once after the restart', real, async (t) => {
  const world = await createWorld(t, { ...AUTO, start: false });
  const { command, count } = sleeper();
  await world.spawn();
  await world.ask('go', { steps: [inBackground(command)] });
  await until('the process', () => count() === 1);
  await world.stop();
  await until('no process', () => count() === 0);
  world.script({ text: 'it was cut off' });
  world.clock.advance(20_000);
  await world.start();
  await world.sees('it was cut off');
  world.clock.advance(20_000);
  await world.settle();
  assert.equal(textIn(world.requests().at(-1)).match(/A restart cut it off/g).length, 1);
});

test('a subagent cannot start background work, and nobody is asked', async (t) => {
  const world = await createWorld(t);
  const delegate = { calls: [['delegate', { tasks: [{ goal: 'count' }] }]] };
  await world.ask('go', { steps: [delegate, inBackground('true'), { text: 'could not' }] });
  assert.match(resultsIn(world.requests()[2])[0].text, /subagent cannot use background/);
});
