import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startAnthropic } from '../fakes/anthropic.ts';
import { unusedPort } from './http.ts';
import { scratch } from './scratch.ts';
import { until } from './wait.ts';

export const MAIN = ['--import', 'tsx', 'src/cli/main.ts'];

/** A scratch home, and the CLI as a child process that can reach only loopback fakes. */
export async function steward(t, files = {}) {
  const home = scratch({ 'clients/acme/client.yaml': 'name: Acme\n', ...files });
  const model = await startAnthropic();
  t.after(model.close);
  const env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: home.dir,
    STEWARD_HOME: home.dir,
    STEWARD_PORT: String(await unusedPort()),
    ANTHROPIC_API_KEY: model.apiKey,
    // Until a test gives a platform its own fake, this one refuses its calls.
    ANTHROPIC_BASE_URL: model.url,
    SLACK_API_URL: `${model.url}/api/`,
    TELEGRAM_API_ROOT: model.url,
  };
  function launch(args: string[]) {
    const child = spawn(process.execPath, [...MAIN, ...args], { env });
    const seen = { child, stdout: '', stderr: '', status: once(child, 'close').then(([status]) => status) };
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (data) => (seen[name] += data));
    child.stdin.on('error', () => {});
    t.after(() => child.kill('SIGKILL'));
    return seen;
  }
  return {
    home,
    model,
    env,
    launch,
    async run(args: string[], input = '') {
      const seen = launch(args);
      seen.child.stdin.end(input);
      const status = await seen.status;
      return { status, stdout: seen.stdout, stderr: seen.stderr };
    },
    async start() {
      const bot = launch(['start']);
      await until('the control socket', () => {
        if (bot.child.exitCode !== null) throw new Error(`The bot exited: ${bot.stderr}`);
        return home.exists('steward.sock');
      });
      return bot;
    },
  };
}
