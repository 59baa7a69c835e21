// GitHub as `emulate` has it, behind a front for what that lacks: checking the token, notifications, failed runs,
// patches, pull requests among issues, redirects and rate limits. Both listen on loopback only.
import { createEmulator } from 'emulate';
import { listen, replyJson } from '../support/http.ts';

const TOKENS = { bot: 'test-token-of-the-bot', sam: 'test-token-of-sam' };

/** The token's user, `bot`, owns the repositories. `sam/secret` is hidden from it. */
export async function startGitHub(names = ['web', 'api', 'empty', 'other']) {
  const front = await listen((request, response, body) =>
    answer(request, response, body).catch((error) => replyJson(response, 500, { message: String(error) })),
  );
  const emulator = await createEmulator({
    service: 'github',
    hostname: '127.0.0.1',
    port: 0,
    seed: {
      tokens: Object.fromEntries(Object.entries(TOKENS).map(([login, token]) => [token, { login, scopes: ['repo'] }])),
      github: {
        users: [{ login: 'bot' }, { login: 'sam' }],
        repos: [
          ...names.map((name) => ({ owner: 'bot', name, auto_init: name !== 'empty' })),
          { owner: 'sam', name: 'secret', private: true },
        ],
      },
    },
  });
  const behind = `http://127.0.0.1:${new URL(emulator.url).port}`;
  const forward = (method, path, token, body?) =>
    fetch(behind + path, {
      method,
      body,
      headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
    });

  const github = {
    url: front.url,
    token: TOKENS.bot,
    /** Where the links of its items point. */
    site: emulator.url,
    requests: [] as string[],
    /** Undefined refuses them, as GitHub does for a fine-grained token. */
    notifications: [] as any[] | undefined,
    runs: [] as any[],
    /** A pull request's files, by path. */
    files: {} as Record<string, any[]>,
    /** Given `METHOD path?query`, it may return `[status, body, headers]` in place of the real answer. */
    intercept: undefined as any,
    /** Acts on the emulator directly. */
    async call(method, path, body?, as = 'bot') {
      const response = await forward(method, path, TOKENS[as], body && JSON.stringify(body));
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
      return response.json() as any;
    },
    issue: (repository, title) => github.call('POST', `/repos/${repository}/issues`, { title }),
    pull: (repository, title, head) => github.call('POST', `/repos/${repository}/pulls`, { title, head, base: 'main' }),
    notify(full_name, title, reason, subject, at = Date.now()) {
      github.notifications?.push({
        id: String(github.notifications.length + 1),
        reason,
        updated_at: new Date(at).toISOString(),
        subject: { title, url: subject && `${front.url}/repos/${full_name}/${subject}` },
        repository: { full_name, html_url: `${github.site}/${full_name}` },
      });
    },
    failRun(repository, name, at = Date.now()) {
      const id = github.runs.length + 1;
      const html_url = `${github.site}/${repository}/actions/runs/${id}`;
      const updated_at = new Date(at).toISOString();
      github.runs.push({
        repository,
        id,
        run_number: id,
        name,
        head_branch: 'main',
        conclusion: 'failure',
        html_url,
        updated_at,
      });
    },
    close: () => Promise.all([front.close(), emulator.close()]),
  };

  async function answer(request, response, body) {
    const url = new URL(request.url, front.url);
    const query = Object.fromEntries(url.searchParams);
    const line = `${request.method} ${decodeURIComponent(request.url)}`;
    const page = (all, most, wrap = (items) => items) => {
      const [size, number] = [Math.min(Number(query.per_page ?? 30), most), Number(query.page ?? 1)];
      url.searchParams.set('page', String(number + 1));
      const link = all.length > number * size ? { link: `<${url}>; rel="next"` } : {};
      replyJson(response, 200, wrap(all.slice((number - 1) * size, number * size)), link);
    };
    github.requests.push(line);
    if (request.headers.authorization?.split(' ')[1] !== TOKENS.bot)
      return replyJson(response, 401, { message: 'Bad credentials' });
    const [status, value, headers] = (await github.intercept?.(line)) ?? [];
    if (status) return replyJson(response, status, value, headers);
    if (url.pathname === '/notifications') {
      if (!github.notifications)
        return replyJson(response, 403, { message: 'Resource not accessible by personal access token' });
      return page(
        github.notifications.filter(({ updated_at }) => Date.parse(updated_at) > Date.parse(query.since)),
        50,
      );
    }
    if (github.files[url.pathname]) return page(github.files[url.pathname], 100);

    const real = await forward(request.method, request.url, TOKENS.bot, body.length ? body : undefined);
    const [, repository, part] =
      (request.method === 'GET' && real.ok && /^\/repos\/([^/]+\/[^/]+)\/(.+)$/.exec(url.pathname)) || [];
    if (part === 'actions/runs') {
      const runs = github.runs.filter((run) => run.repository === repository && run.conclusion === query.status);
      return page(runs, 100, (workflow_runs) => ({ total_count: runs.length, workflow_runs }));
    }
    const data: any = await real.json();
    if (part === 'issues' && !query.page) {
      const pulls = await github.call('GET', `/repos/${repository}/pulls?state=${query.state}`);
      data.push(...pulls.map((pull) => ({ ...pull, pull_request: { url: pull.url } })));
    }
    const link = real.headers.get('link');
    replyJson(response, real.status, data, link ? { link } : {});
  }
  return github;
}
