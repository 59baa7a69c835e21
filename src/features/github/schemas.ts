// The fields of GitHub's responses that Steward uses.
import { z } from 'zod';

const time = z.string().transform(Date.parse).pipe(z.number());
const link = z.string().regex(/^https?:\/\//);
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
/** GitHub itself calls a deleted account "ghost". */
const user = z
  .object({ login: z.string() })
  .nullish()
  .transform((value) => value?.login ?? 'ghost');

export const LINKED = z.object({ html_url: link });
const REPOSITORY = LINKED.extend({ full_name: z.string() });

export const ISSUE = LINKED.extend({
  number: z.number(),
  title: z.string(),
  body: text,
  state: z.string(),
  user,
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).default([]),
  assignees: z.array(user).nullish(),
  created_at: time,
  updated_at: time,
  closed_at: time.nullish(),
  /** Lists of issues hold pull requests too. */
  pull_request: z.unknown().optional(),
});

export const PULL = ISSUE.extend({
  draft: z.boolean().optional(),
  merged_at: time.nullish(),
  head: z.object({ ref: z.string() }),
  base: z.object({ ref: z.string() }),
  requested_reviewers: z.array(user).nullish(),
  requested_teams: z.array(z.object({ slug: z.string() })).nullish(),
});

/** A comment, a review, or a review's comment on a line. */
export const COMMENT = z.object({
  user,
  body: text,
  created_at: time.nullish(),
  submitted_at: time.nullish(),
  state: text,
  path: text,
  line: z.number().nullish(),
});

export const FILE = z.object({
  filename: z.string(),
  previous_filename: text,
  status: z.string(),
  additions: z.number(),
  deletions: z.number(),
  patch: text,
});

export const RUNS = z
  .object({
    workflow_runs: z.array(
      LINKED.extend({
        id: z.number(),
        run_attempt: z.number().default(1),
        run_number: z.number(),
        name: text,
        display_title: text,
        head_branch: text,
        updated_at: time,
      }),
    ),
  })
  .transform(({ workflow_runs }) => workflow_runs);

export const RELEASE = LINKED.extend({
  id: z.number(),
  name: text,
  tag_name: z.string(),
  draft: z.boolean(),
  prerelease: z.boolean(),
  published_at: time.nullish(),
});

export const NOTIFICATION = z.object({
  id: z.coerce.string(),
  reason: z.string(),
  updated_at: time,
  subject: z.object({ title: z.string(), url: text }),
  repository: REPOSITORY,
});
