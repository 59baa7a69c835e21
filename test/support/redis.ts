import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { unusedPort } from './http.ts';
import { scratch } from './scratch.ts';

/** For a test's `skip` option. In CI a missing Redis is a failure. */
export const redisSkip: string | false =
  !process.env.CI && spawnSync('redis-server', ['--version']).error ? 'redis-server is not installed' : false;

const running = new Set<any>();
process.on('exit', () => {
  for (const server of running) server.kill('SIGKILL');
});

/** An empty Redis on a free loopback port. `restart` gives an empty one at the same address, also after `stop`. */
export async function startRedis(settings: string[] = []) {
  const port = await unusedPort();
  const { dir } = scratch();
  let server;

  async function stop() {
    if (!running.has(server)) return;
    server.kill('SIGKILL');
    await once(server, 'exit');
  }

  async function restart() {
    await stop();
    const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', ...settings];
    const child = spawn('redis-server', args, { cwd: dir, stdio: ['ignore', 'pipe', 'inherit'] });
    server = child;
    running.add(child);
    let output = '';
    await new Promise((ready, failed) => {
      const gone = (why) => {
        running.delete(child);
        failed(new Error(`redis-server did not start: ${why}\n${output}`));
      };
      child.on('error', gone).on('exit', gone);
      child.stdout.on('data', (data) => {
        output += data;
        if (/ready to accept/i.test(output)) ready(undefined);
      });
    });
  }

  await restart();
  return { url: `redis://127.0.0.1:${port}`, restart, stop };
}
