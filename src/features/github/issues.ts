// Reads, lists and posts to issues and pull requests. The results are text for the model.
import { z } from 'zod';
import { localTime } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { sameRepository } from '../../core/util/github-repository.ts';
import { oneLine } from '../../core/util/text.ts';
import { type GitHub, isGitHubError } from './api.ts';
import { COMMENT, FILE, ISSUE, LINKED, PULL } from './schemas.ts';

const LISTED = 30;
const MAX_FILES = 3000;
const FOUND = z.object({
  total_count: z.number(),
  incomplete_results: z.boolean(),
  items: ISSUE.extend({ repository_url: z.string() }).array(),
});

const when = (at: number) => `${localTime(at, 'UTC')} UTC`;

const lineOf = ({ number, title, state, user, labels, updated_at, html_url }: z.infer<typeof ISSUE>): string =>
  `#${number} ${oneLine(title)} (${[state, `by ${user}`, `updated ${when(updated_at)}`, ...labels].join(', ')}) ${html_url}`;

export async function readThread(github: GitHub, repository: string, number: number): Promise<string> {
  const [asIssue, asPull] = [`/repos/${repository}/issues/${number}`, `/repos/${repository}/pulls/${number}`];
  // Issues and pull requests share their numbers, and a token may be allowed only one of the two.
  const pull = await github.get(asPull, PULL).catch((error: unknown) => {
    if (isGitHubError(error, 'hidden', 'refused')) return undefined;
    throw error;
  });
  const issue = pull ?? (await github.get(asIssue, ISSUE));
  const comments = await github.all(`${asIssue}/comments`, COMMENT.array());
  for (const part of pull ? ['reviews', 'comments'] : [])
    comments.push(...(await github.all(`${asPull}/${part}`, COMMENT.array())));
  const discussion = comments
    .filter(({ state }) => state !== 'PENDING')
    .map((comment) => ({ ...comment, at: comment.submitted_at ?? comment.created_at ?? 0 }))
    .sort((a, b) => a.at - b.at)
    .map(({ user, at, state, path, line, body }) => {
      const about = [user, when(at), state, path && `${path}${line ? `:${line}` : ''}`];
      return `--- ${about.filter(Boolean).join(', ')}\n${body}`;
    });
  const facts = [
    lineOf(issue),
    issue.assignees?.length && `Assigned to ${issue.assignees.join(', ')}`,
    pull && `${pull.draft ? 'Draft pull' : 'Pull'} request from ${pull.head.ref} into ${pull.base.ref}`,
    pull?.merged_at && `Merged ${when(pull.merged_at)}`,
    pull?.requested_reviewers?.length && `Review asked of ${pull.requested_reviewers.join(', ')}`,
  ];
  return [facts.filter(Boolean).join('\n'), issue.body, ...discussion].filter(Boolean).join('\n\n');
}

/** Built file by file, since GitHub refuses to give a large diff whole. */
export async function readDiff(github: GitHub, repository: string, number: number): Promise<string> {
  const files = await github.all(`/repos/${repository}/pulls/${number}/files`, FILE.array());
  const parts = files.map(({ filename, previous_filename, status, additions, deletions, patch }) => {
    const name = previous_filename ? `${previous_filename} -> ${filename}` : filename;
    return `=== ${name} (${status}, +${additions} -${deletions})\n${patch || '[No patch: binary, too large or unchanged.]'}`;
  });
  if (files.length >= MAX_FILES) parts.push(`[GitHub lists only the first ${MAX_FILES} files.]`);
  return parts.join('\n\n') || 'It changes no file.';
}

export interface Query {
  kind: 'issue' | 'pr';
  state: 'open' | 'closed' | 'all';
  query?: string;
  page: number;
}

export async function listThreads(github: GitHub, repository: string, { kind, state, query, page }: Query) {
  const paging = { sort: 'updated', per_page: LISTED, page };
  const more = `[There may be more: ask for page ${page + 1}.]`;
  if (!query?.trim()) {
    const path = `/repos/${repository}/${kind === 'pr' ? 'pulls' : 'issues'}`;
    const found = await github.get(path, ISSUE.array(), { ...paging, state, direction: 'desc' });
    const lines = found.filter(({ pull_request }) => kind === 'pr' || !pull_request).map(lineOf);
    return [...lines, ...(found.length === LISTED ? [more] : [])].join('\n') || 'There are none.';
  }
  if (/\b(repo|org|user|owner):/i.test(query))
    throw new UserError('Leave repo:, org: and user: out of the query, and give the repository.');
  const q = `repo:${repository} is:${kind} ${state === 'all' ? '' : `state:${state} `}${query}`;
  const { items, total_count, incomplete_results } = await github.get('/search/issues', FOUND, { ...paging, q });
  // An OR in the query can reach past the repository.
  const own = items.filter(({ repository_url }) =>
    sameRepository(repository_url.split('/').slice(-2).join('/'), repository),
  );
  const lines = [
    ...own.map(lineOf),
    total_count > page * LISTED && more,
    incomplete_results && "[GitHub's search ran out of time, so some may be missing.]",
  ];
  return lines.filter(Boolean).join('\n') || 'Nothing matches.';
}

export async function publish(github: GitHub, path: string, fields: Record<string, string | string[] | undefined>) {
  try {
    return `Posted: ${(await github.post(path, LINKED, fields)).html_url}`;
  } catch (error) {
    if (!isGitHubError(error, 'unreachable', 'garbled', 'other')) throw error;
    throw new UserError(`${error.message}. It may have been posted all the same, so look before trying again.`);
  }
}
