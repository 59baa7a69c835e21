import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { copyBuild } from '../../faults/built.ts';
import { unusedPort } from '../../support/http.ts';
import { scratch } from '../../support/scratch.ts';
import { gate } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, GLOBEX, STAFF, TG } from '../../support/world.ts';

const lacks = (...command) => spawnSync(command[0], command.slice(1)).status !== 0 && `${command[0]} cannot run here`;

/** A disk gives the home, a prefix for the bot's command, and ways to take all room away and to give it back. */
async function smallTmpfs(t, seed) {
  const { dir } = scratch();
  const script = 'mount -t tmpfs -o size=24m tmpfs "$1" && cp -r "$2/." "$1" && echo && exec cat';
  const keeper = spawn('unshare', ['-rm', 'sh', '-c', script, 'sh', dir, seed]);
  t.after(() => keeper.kill());
  await once(keeper.stdout, 'data');
  const inside = `/proc/${keeper.pid}/root${dir}`;
  return {
    home: dir,
    log: `${inside}/bot.log`,
    prefix: () => ['nsenter', '-t', String(keeper.pid), '-U', '-m', '--preserve-credentials'],
    fill: () => assert.throws(() => fs.appendFileSync(`${inside}/filler`, Buffer.alloc(2 ** 25)), { code: 'ENOSPC' }),
    free: () => fs.rmSync(`${inside}/filler`),
  };
}

function sizeLimit(_, home) {
  let limit = 'unlimited';
  const set = (to) => (pid) => {
    limit = to;
    if (pid) execFileSync('prlimit', ['--pid', String(pid), `--fsize=${limit}:`]);
  };
  const prefix = () => ['prlimit', `--fsize=${limit}:`];
  return { home, log: `${home}/bot.log`, prefix, fill: set('1'), free: set('unlimited') };
}

async function outOfRoom(t, makeDisk) {
  const [main, port] = [copyBuild(), await unusedPort()];
  let bot;
  const kill = async () => bot?.kill('SIGKILL') && (await once(bot, 'exit'));
  t.after(kill);
  const world = await createWorld(t, { start: false, env: { STEWARD_PORT: String(port) } });
  const { slack, telegram, model } = world;
  const disk = await makeDisk(t, world.home.dir);
  function start() {
    const [program, ...args] = [...disk.prefix(), process.execPath, main, 'start'];
    const env = { PATH: process.env.PATH, HOME: disk.home, STEWARD_HOME: disk.home, ...world.env };
    // The log is on the same disk.
    const log = fs.openSync(disk.log, 'a');
    bot = spawn(program, args, { env, stdio: ['ignore', 'ignore', log] });
    fs.closeSync(log);
  }
  const health = () => fetch(`http://127.0.0.1:${port}/healthz`).then((response) => response.text());
  const slow = gate();
  model.respond = async ({ messages }) => {
    const [word] = JSON.stringify(messages)
      .match(/word-\w+/g)
      .slice(-1);
    if (word === 'word-slow') await slow.passed;
    return { text: `heard ${word}` };
  };

  start();
  slack.mention(STAFF, GLOBEX, 'word-first');
  await world.sees('heard word-first');
  slack.mention(STAFF, ACME, 'word-slow');
  await until('the model call', () => model.requests.length === 2);
  await world.settle();
  disk.fill(bot.pid);
  slack.mention(STAFF, GLOBEX, 'word-slack');
  const { update } = telegram.dm(TG.member, 'word-telegram');
  slow.open();
  assert.equal((await world.sees('is full')).channel, 'D0OPERATOR');
  assert.match(await health(), /the disk is full/);
  const polls = telegram.calls.length;
  await until('Telegram to offer it again and again', () => telegram.calls.length >= polls + 3);
  assert.deepEqual(telegram.pending(), [update]);
  assert.equal(
    [...slack.unacknowledged.values()].filter((one) => JSON.stringify(one).includes('word-slack')).length,
    2,
  );
  assert.equal(model.requests.length, 2, 'no call is paid for while its answer cannot be stored');

  disk.free(bot.pid);
  for (const text of ['heard word-slack', 'heard word-telegram', 'heard word-slow', 'room again'])
    await world.sees(text);
  await until('health', async () => !(await health()).includes('full'));
  await world.settle();

  // A start on a full disk waits.
  disk.fill(bot.pid);
  await kill();
  // The bot may have freed a temporary file before it died.
  disk.fill();
  telegram.dm(TG.member, 'word-later');
  start();
  await until('the start to meet the full disk', () => world.shown('is full').length > 1 || waits(bot.pid));
  assert.equal(telegram.pending().length, 1);
  disk.free(bot.pid);
  await world.sees('heard word-later');
  await world.settle();
  assert.equal(bot.exitCode, null);
  for (const word of ['first', 'slow', 'slack', 'telegram', 'later'])
    assert.equal(world.shown(`heard word-${word}`).length, 1, word);
  assert.match(fs.readFileSync(disk.log, 'utf8'), /the disk has room again/);
}

/** Its log cannot say so. A bot that waits for room holds the home's lock, and neither runs nor has a database open. */
const looks = new Map();
function waits(pid) {
  const open = fs.readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return '';
    }
  });
  const asleep = /\) S /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const holds = (name) => open.some((file) => file.endsWith(name));
  looks.set(pid, asleep && holds('steward.lock') && !holds('steward.db') ? (looks.get(pid) ?? 0) + 1 : 0);
  return looks.get(pid) > 200;
}

const noMounts = lacks('unshare', '-rm', 'mount', '-t', 'tmpfs', 'tmpfs', scratch().dir);

test('a full tmpfs acknowledges nothing, ends nothing, and recovers', { skip: noMounts }, (t) =>
  outOfRoom(t, smallTmpfs),
);

test('so does a limit on file size', { skip: lacks('prlimit', '--version') }, (t) => outOfRoom(t, sizeLimit));

test('a limit that only the databases have reached holds work until it is raised, and doubles no reply', {
  skip: lacks('prlimit', '--version'),
}, async (t) => {
  let bot;
  t.after(async () => bot?.kill('SIGKILL') && (await once(bot, 'exit')));
  const world = await createWorld(t);
  await world.ask('hello');
  // Larger than the limit, under which the probe of 1 MiB can still be written.
  world.client().db.$client.exec("INSERT INTO state VALUES ('filler', hex(zeroblob(1500000)))");
  await world.stop();
  bot = spawn('prlimit', [`--fsize=${2 ** 21}:`, process.execPath, copyBuild(), 'start'], {
    env: { PATH: process.env.PATH, HOME: world.home.dir, STEWARD_HOME: world.home.dir, ...world.env },
    stdio: 'ignore',
  });
  world.model.respond = ({ messages }) => ({
    text: `heard ${JSON.stringify(messages)
      .match(/word-\d+;/g)
      ?.at(-1)}`,
  });

  const words = [];
  const isFull = () => world.shown('is full').length > 0;
  while (!isFull()) {
    assert.ok(words.length < 200, 'the limit was never reached');
    words.push(`word-${words.length};`);
    world.slack.mention(STAFF, ACME, words.at(-1));
    await until('an answer, or the notice', () => world.shown(words.at(-1)).length || isFull());
  }
  execFileSync('prlimit', ['--pid', String(bot.pid), '--fsize=unlimited:']);
  await world.sees('room again');
  for (const word of words) await world.sees(word);
  await world.settle();
  assert.deepEqual(
    words.filter((word) => world.shown(word).length !== 1),
    [],
  );
});
