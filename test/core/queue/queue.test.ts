import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { Redis } from 'ioredis';
import { checkRedis, judgeRedis } from '../../../src/core/queue/doctor.ts';
import { openQueue } from '../../../src/core/queue/open.ts';
import { newId } from '../../../src/core/util/ids.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { redisSkip, startRedis } from '../../support/redis.ts';
import { until } from '../../support/wait.ts';

const job = (conversation) => ({ client: 'acme', conversation: String(conversation) });

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

async function redisFor(t, settings?) {
  const redis = await startRedis(settings);
  t.after(redis.stop);
  return redis;
}

async function command(url, ...args: [string, ...string[]]) {
  const redis = new Redis(url, { protocol: 2 });
  return redis.call(...args).finally(() => redis.disconnect()) as any;
}

async function open(t, redisUrl, name = `test:${newId()}`) {
  const logs = [];
  const queue = await openQueue({ redisUrl, name, log: createLog('info', { write: (line) => logs.push(line) }) });
  t.after(() => queue.close());
  const seen = [];
  const work = (concurrency, then = (_id): unknown => undefined) =>
    queue.work(async ({ conversation }) => {
      seen.push(conversation);
      await then(conversation);
    }, concurrency);
  const roundTrip = async (id) => {
    await until('Redis to take a job', () =>
      queue.add(job(id)).then(
        () => true,
        () => false,
      ),
    );
    await until(`job ${id}`, () => seen.includes(id));
  };
  return { queue, logs, seen, work, roundTrip };
}

for (const driver of ['embedded', 'bullmq']) {
  describe(`queue contract: ${driver}`, { skip: driver === 'bullmq' && redisSkip }, () => {
    const setUp = async (t) => open(t, driver === 'bullmq' ? (await redisFor(t)).url : undefined);

    test('jobs wait for a worker and run in order, repeats included', async (t) => {
      const { queue, seen, work, logs } = await setUp(t);
      for (const id of ['a', 'a', '客户:1']) await queue.add(job(id));
      work(1, (id) => id === '客户:1' && queue.add(job('last')));
      await until('four jobs', () => seen.length === 4);
      assert.deepEqual([seen, queue.health(), logs], [['a', 'a', '客户:1', 'last'], { ok: true }, []]);
    });

    test('as many run at once as allowed', async (t) => {
      const { queue, seen, work } = await setUp(t);
      const { open, opened } = gate();
      let [running, most] = [0, 0];
      work(3, async () => {
        most = Math.max(most, ++running);
        await opened;
        running--;
      });
      for (let id = 0; id < 8; id++) await queue.add(job(id));
      await until('three jobs', () => running >= 3);
      open();
      await until('every job', () => seen.length === 8);
      assert.equal(most, 3);
    });

    test('a failed job is logged once and not retried', async (t) => {
      const { queue, seen, work, logs, roundTrip } = await setUp(t);
      work(1, (id) => assert.notEqual(id, 'bad'));
      await queue.add(job('bad'));
      await roundTrip('good');
      assert.deepEqual([seen, logs.map((line) => JSON.parse(line).msg)], [['bad', 'good'], ['job failed']]);
    });

    test('closing finishes the job in hand and takes no other', async (t) => {
      const { queue, seen, work, roundTrip } = await setUp(t);
      const { open, opened } = gate();
      const order = [];
      work(1, () => opened.then(() => order.push('finished')));
      await roundTrip('first');
      await queue.add(job('second'));
      const closed = queue.close().then(() => order.push('closed'));
      await assert.rejects(queue.add(job('third')), /closed/);
      setTimeout(open, 30);
      await closed;
      assert.deepEqual([seen, order, queue.health().ok], [['first'], ['finished', 'closed'], false]);
    });
  });
}

describe('on Redis', { skip: redisSkip }, () => {
  test('it outlives Redis being down at start, restarted and emptied', async (t) => {
    const redis = await redisFor(t);
    await redis.stop();
    const { queue, logs, work, roundTrip } = await open(t, redis.url);
    const { open: release, opened } = gate();
    work(2, (id) => id === 'held' && opened);
    await assert.rejects(queue.add(job('lost')), /out of reach/);
    assert.match(queue.health().detail, /ECONNREFUSED/);
    await redis.restart();
    await roundTrip('held');
    await redis.restart();
    await roundTrip('restarted');
    await command(redis.url, 'flushall');
    release();
    await roundTrip('emptied');
    assert.ok(queue.health().ok);
    assert.ok(logs.length <= 5, logs.join(''));
  });

  test('no finished job stays behind', async (t) => {
    const { url } = await redisFor(t);
    const { queue, work, roundTrip } = await open(t, url);
    work(2, (id) => assert.notEqual(id, 'bad'));
    for (const id of ['bad', 'a', 'b']) await roundTrip(id);
    await queue.close();
    assert.deepEqual(
      (await command(url, 'keys', '*')).filter((key) => /job-|active|completed|failed/.test(key)),
      [],
    );
  });

  function launch(t, url, body) {
    const source = (file) => JSON.stringify(new URL(`../../../src/${file}`, import.meta.url));
    const script = `import { openQueue } from ${source('core/queue/open.ts')};
      import { createLog } from ${source('core/util/log.ts')};
      const queue = await openQueue({ redisUrl: '${url}', name: 'main', log: createLog('silent') });
      await queue.add(${JSON.stringify(job('same'))});
      ${body}`;
    const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    t.after(() => child.kill('SIGKILL'));
    return child;
  }

  test('a job that a crash left active does not block the same job', async (t) => {
    const { url } = await redisFor(t);
    await once(launch(t, url, `queue.work(async () => process.kill(process.pid, 'SIGKILL'), 1);`), 'exit');
    assert.equal(await command(url, 'llen', 'steward:main:active'), 1);
    const { work, roundTrip } = await open(t, url, 'main');
    work(1);
    await roundTrip('same');
  });

  test('closed while Redis is down, it lets the process end', { timeout: 60_000 }, async (t) => {
    const redis = await redisFor(t);
    const child = launch(
      t,
      redis.url,
      `queue.work(async () => {
        console.log('working');
        while (queue.health().ok) await new Promise((next) => setTimeout(next, 10));
        void queue.close().then(() => (process.exitCode = 42));
      }, 2);`,
    );
    await once(child.stdout, 'data');
    await redis.stop();
    assert.deepEqual(await once(child, 'exit'), [42, null]);
  });

  test('a full Redis turns health red until it takes a job again', async (t) => {
    const { url } = await redisFor(t, ['--maxmemory', '1']);
    const { queue } = await open(t, url);
    await assert.rejects(queue.add(job('a')), /OOM/);
    assert.equal(queue.health().ok, false);
    await command(url, 'config', 'set', 'maxmemory', '0');
    await queue.add(job('a'));
    assert.ok(queue.health().ok);
  });

  test('a wrong password is named once and never shown', async (t) => {
    const { url } = await redisFor(t, ['--requirepass', 'p@ss word', '--maxmemory-policy', 'allkeys-lru']);
    const [right, wrong] = ['p%40ss%20word', 'hunter22'].map((password) => url.replace('//', `//:${password}@`));
    const refused = await open(t, wrong);
    refused.work(1);
    await assert.rejects(refused.queue.add(job('a')), /WRONGPASS/);
    const accepted = await open(t, right);
    accepted.work(1);
    await accepted.roundTrip('a');
    const findings = await checkRedis(wrong);
    assert.match(findings[0].fix, /password/);
    assert.equal(refused.logs.length, 1);
    assert.doesNotMatch(JSON.stringify([refused.logs, refused.queue.health(), findings]), /hunter22/);
    assert.deepEqual(
      (await checkRedis(right)).map(({ level }) => level),
      ['ok', 'warning'],
    );
  });

  test('the doctor tells a running Redis from a stopped one', async (t) => {
    const redis = await redisFor(t);
    assert.deepEqual(
      (await checkRedis(redis.url)).map(({ level }) => level),
      ['ok'],
    );
    await redis.stop();
    assert.match((await checkRedis(redis.url))[0].detail, /ECONNREFUSED/);
  });
});

test('an address that is not a Redis URL is refused without being quoted', async (t) => {
  for (const url of [
    'hunter22',
    'redis://:hunter22@',
    'redis://:hunter22%@127.0.0.1:1',
    'http://:hunter22@127.0.0.1:1',
  ]) {
    await assert.rejects(open(t, url), ({ name, message }) => name === 'UserError' && !message.includes('hunter22'));
    assert.equal((await checkRedis(url))[0].level, 'problem');
  }
});

test('versions compare as numbers', () => {
  const level = (version) => judgeRedis(`redis_version:${version}\r\nmaxmemory_policy:noeviction\r\n`)[0].level;
  assert.deepEqual(['4.0.9', '6.0.16', '6.2.0', '10.0.0'].map(level), ['problem', 'warning', 'ok', 'ok']);
});
