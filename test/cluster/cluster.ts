// A gateway in this process, and workers as real processes with homes of their own, on one real Redis.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startRedis } from '../support/redis.ts';
import { scratch } from '../support/scratch.ts';
import { until } from '../support/wait.ts';
import { createWorld } from '../support/world.ts';

export async function createCluster(t, { env = {}, ...options }: any = {}) {
  const redis = await startRedis();
  const workers = new Map();
  const stopAll = () => Promise.all([...workers.values()].map((worker) => worker.kill()));
  t.after(stopAll);
  const world = await createWorld(t, { ...options, env: { REDIS_URL: redis.url, ...env } });
  t.after(redis.stop);

  function worker(name, home = scratch(), variables = {}) {
    let child;
    const one = {
      home,
      log: '',
      start() {
        child = spawn(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', 'start', '--shard', name], {
          env: {
            PATH: process.env.PATH,
            HOME: home.dir,
            ...world.env,
            STEWARD_HOME: home.dir,
            STEWARD_PORT: '',
            ...variables,
          },
          stdio: ['ignore', 'ignore', 'pipe'],
        });
        child.stderr.on('data', (text) => {
          one.log += text;
        });
        return one;
      },
      async kill() {
        if (child?.exitCode === null && child.kill('SIGKILL')) await once(child, 'exit');
        child = undefined;
      },
    };
    workers.set(home.dir, one);
    return one.start();
  }

  const placement = () => world.bot.owner.registry.placement;
  /** Edits the client's `shard`, as an operator would. */
  function assign(id, shard) {
    const file = `clients/${id}/client.yaml`;
    world.home.write(file, JSON.stringify({ ...JSON.parse(world.home.read(file)), shard }));
  }
  const arrival = (id, shard = '') =>
    until(`${id} to be on "${shard}"`, () => placement().of(id) === shard && !placement().isMoving(id));
  const move = (id, shard?) => {
    assign(id, shard);
    return arrival(id, shard);
  };
  return { world, redis, worker, assign, arrival, move };
}
