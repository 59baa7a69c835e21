// Fetches each kind of GitHub activity. Results may include old items, which gather.ts filters out.
import { DAY } from '../../core/util/clock.ts';
import type { messagesOf } from './access.ts';
import { type GitHub, isGitHubError, PAGE } from './api.ts';
import { ISSUE, NOTIFICATION, PULL, RELEASE, RUNS } from './schemas.ts';

type Messages = ReturnType<typeof messagesOf>;
export type Section = keyof Messages['section'];

export interface Activity {
  /** Identifies the event across reads. */
  key: string;
  /** Absent for a state that lasts until someone acts, such as a review request. */
  at?: number;
  section: Section;
  repository: string;
  /** An issue, pull request or run number, or a release tag. */
  label: string;
  title: string;
  url: string;
  remark: string;
}

export interface ReadContext {
  github: GitHub;
  messages: Messages;
  from: number;
}

/** A workflow can be re-run for this long, and keeps its original creation date. */
const RERUNS = 30 * DAY;
const NOTIFICATIONS_PAGE = 50;

const iso = (at: number) => new Date(at).toISOString().replace(/\.\d+/, '');

/** Returns a function that builds entries for one issue or pull request. */
const activityOf =
  (repository: string, { number, title, html_url: url }: { number: number; title: string; html_url: string }) =>
  (section: Section, remark: string, at?: number, which = ''): Activity => ({
    key: `${section} ${number} ${which}`.trim(),
    at,
    section,
    repository,
    label: `#${number}`,
    title,
    url,
    remark,
  });

async function reviews({ github, messages }: ReadContext, repository: string): Promise<Activity[]> {
  const open = await github.all(`/repos/${repository}/pulls`, PULL.array(), { state: 'open' });
  return open
    .filter(({ draft }) => !draft)
    .flatMap((pull) =>
      [...(pull.requested_reviewers ?? []), ...(pull.requested_teams ?? []).map(({ slug }) => slug)].map((who) =>
        activityOf(repository, pull)('review', messages.reviewBy(who), undefined, who),
      ),
    );
}

async function pulls({ github, messages, from }: ReadContext, repository: string): Promise<Activity[]> {
  const path = `/repos/${repository}/pulls`;
  const query = { state: 'all', sort: 'updated', direction: 'desc', per_page: PAGE };
  const found = await github.all(path, PULL.array(), query, (page) => page.some((pull) => pull.updated_at < from));
  // A pull request that was updated during paging has moved to the first page, so read that again.
  if (found.length > PAGE) found.push(...(await github.get(path, PULL.array(), query)));
  return found.flatMap((pull) => {
    const activity = activityOf(repository, pull);
    const opened = activity('proposed', messages.openedBy(pull.user), pull.created_at);
    return pull.merged_at ? [opened, activity('merged', messages.merged, pull.merged_at)] : [opened];
  });
}

async function issues({ github, messages, from }: ReadContext, repository: string): Promise<Activity[]> {
  const query = { state: 'all', sort: 'created', direction: 'desc', since: iso(from - 1000) };
  const found = await github.all(`/repos/${repository}/issues`, ISSUE.array(), query).catch((error: unknown) => {
    if (isGitHubError(error, 'gone')) return [];
    throw error;
  });
  return found
    .filter((issue) => !issue.pull_request)
    .flatMap((issue) => {
      const activity = activityOf(repository, issue);
      const opened = activity('reported', messages.openedBy(issue.user), issue.created_at);
      const closedAt = issue.state === 'closed' && issue.closed_at;
      return closedAt ? [opened, activity('closed', messages.closed, closedAt, String(closedAt))] : [opened];
    });
}

async function runs({ github, messages, from }: ReadContext, repository: string): Promise<Activity[]> {
  const withStatus = (status: string) =>
    github.all(`/repos/${repository}/actions/runs`, RUNS, { status, created: `>=${iso(from - RERUNS)}` });
  return [...(await withStatus('failure')), ...(await withStatus('timed_out'))].map((run) => ({
    key: `${run.id} ${run.run_attempt}`,
    at: run.updated_at,
    section: 'failed',
    repository,
    label: `#${run.run_number}`,
    title: [...new Set([run.name, run.display_title])].filter(Boolean).join(': '),
    url: run.html_url,
    remark: messages.failedOn(run.head_branch),
  }));
}

async function releases({ github, messages, from }: ReadContext, repository: string): Promise<Activity[]> {
  // Releases are not listed in order of publication, so only a whole page of old ones ends the search.
  const found = await github.all(
    `/repos/${repository}/releases`,
    RELEASE.array(),
    {},
    (page) => page.every(({ published_at }) => (published_at ?? 0) < from) && page.some(({ draft }) => !draft),
  );
  return found
    .filter(({ draft }) => !draft)
    .map((release) => ({
      key: String(release.id),
      at: release.published_at ?? 0,
      section: 'released',
      repository,
      label: release.tag_name,
      title: release.name || release.tag_name,
      url: release.html_url,
      remark: release.prerelease ? messages.prerelease : '',
    }));
}

export const PARTS = { reviews, runs, pulls, issues, releases };

/** Unread notifications, from every repository that the token sees. */
export async function notifications({ github, messages, from }: ReadContext): Promise<Activity[]> {
  const query = { since: iso(from - 1000), per_page: NOTIFICATIONS_PAGE };
  const reasons = new Map(Object.entries(messages.reason));
  const found = await github.all('/notifications', NOTIFICATION.array(), query);
  return found.map(({ id, reason, updated_at, subject, repository }) => {
    // A subject has only an API URL, if any, so derive the web URL from it.
    const [, kind, number] = /\/(issues|pulls|commits|discussions)\/(\w+)$/.exec(subject.url) ?? [];
    const page = kind ? `/${kind.replace(/^(pull|commit)s$/, '$1')}/${number}` : '';
    return {
      key: `${id} ${updated_at}`,
      at: updated_at,
      section: reasons.has(reason) ? 'attention' : 'notified',
      repository: repository.full_name,
      label: kind && kind !== 'commits' ? `#${number}` : '',
      title: subject.title,
      url: repository.html_url + page,
      remark: reasons.get(reason) ?? '',
    };
  });
}
