// Each part of each repository has its own mark, which moves only when that part was read in full.
import { z } from 'zod';
import type { Client } from '../../core/clients/client.ts';
import { DAY, HOUR } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { sameRepository } from '../../core/util/repository.ts';
import { clip } from '../../core/util/text.ts';
import { messagesOf, reaches } from './access.ts';
import { GitHub, GitHubError } from './api.ts';
import { type News, notifications, PARTS, type Reading } from './news.ts';

/** Each reading goes back over this much of the last, since clocks differ and GitHub shows some events late. */
const OVERLAP = HOUR;

/** This is stored, so its shape is a file format. Everything before `from` has been told, and so has `told`. */
const CURSOR = z.object({
  readAt: z.number(),
  marks: z.record(z.string(), z.object({ from: z.number(), told: z.array(z.string()) })),
});
export type Cursor = z.infer<typeof CURSOR>;

export const cursorIn = (stored: unknown): Cursor | undefined => CURSOR.safeParse(stored).data;
export const firstCursor = (at: number): Cursor => ({ readAt: at - DAY, marks: {} });

export interface Gathered {
  news: News[];
  cursor: Cursor;
  /** What could not be read, and why. */
  unread: string[];
  notificationsRefused: boolean;
}

/** Throws a `UserError` if no repository could be read. `named` narrows the client's repositories. */
export async function gather(client: Client, last: Cursor, named?: string[], signal?: AbortSignal): Promise<Gathered> {
  const words = messagesOf(client);
  const github = new GitHub(client, signal);
  const cursor: Cursor = { readAt: client.clock.now(), marks: {} };
  const news: News[] = [];
  const troubles = new Map<string, string[]>();
  const note = (why: string, what: string) => troubles.set(why, [...(troubles.get(why) ?? []), what]);
  const unread = () => [...troubles].map(([why, what]) => `${what.join(', ')}: ${why}`);

  async function read(name: string, part: (reading: Reading) => Promise<News[]>): Promise<GitHubError | undefined> {
    const mark = last.marks[name] ?? { from: last.readAt, told: [] };
    cursor.marks[name] = mark;
    try {
      const found = new Map((await part({ github, words, from: mark.from })).map((one) => [one.key, one]));
      const since = (from: number) => [...found.values()].filter(({ at }) => at === undefined || at >= from);
      const told = new Set(mark.told);
      const from = Math.max(mark.from, cursor.readAt - OVERLAP);
      news.push(...since(mark.from).filter(({ key }) => !told.has(key)));
      cursor.marks[name] = { from, told: since(from).map(({ key }) => key) };
      return undefined;
    } catch (error) {
      if (error instanceof GitHubError) return error;
      throw error;
    }
  }

  const repositories = named ?? client.settings.github.repositories;
  const parts = Object.keys(PARTS) as (keyof typeof PARTS)[];
  let anyRead = false;
  for (const repository of repositories) {
    if (!reaches(client, repository)) {
      note(words.unlisted, repository);
      continue;
    }
    const failed = new Map<string, string[]>();
    for (const part of parts) {
      const error = await read(`${repository.toLowerCase()} ${part}`, (reading) => PARTS[part](reading, repository));
      if (error) failed.set(error.message, [...(failed.get(error.message) ?? []), words.part[part]]);
      else anyRead = true;
    }
    for (const [why, which] of failed)
      note(why, which.length === parts.length ? repository : `${repository} (${which.join(', ')})`);
  }
  if (!anyRead) throw new UserError(words.nothingReadable(clip(unread().join('; '), 1000)));

  const covered = ({ repository }: News) =>
    reaches(client, repository) && (!named || named.some((one) => sameRepository(one, repository)));
  const error = await read('notifications', async (reading) => (await notifications(reading)).filter(covered));
  const notificationsRefused = error !== undefined && ['refused', 'hidden', 'token'].includes(error.kind);
  // A token that is allowed them later does not bring months of them.
  if (notificationsRefused) delete cursor.marks.notifications;
  else if (error) note(error.message, words.part.notifications);
  return { news, cursor, unread: unread(), notificationsRefused };
}
