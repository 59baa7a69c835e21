// What a provider is sent: what people wrote to the bot, and memory entries. Never outside text or the bot's answers.
import { and, eq, gt, gte, inArray, notBetween, notLike, or } from 'drizzle-orm';
import type { Audience } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { history } from '../../core/store/client-schema.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { localDate } from '../../core/util/clock.ts';
import { holdsSecret } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { allAudiences } from '../memory/index.ts';
import type { Batch } from './provider.ts';
import { withheld } from './spaces.ts';

const ROWS = 20;
const CHARS = 4000;

export function audiencesOf(client: Client): Audience[] {
  const { audience, kind } = history;
  const heard = client.db.selectDistinct({ audience }).from(history).where(eq(kind, 'asked')).all();
  return [...new Set([...allAudiences(client), ...heard.map((row) => row.audience)])];
}

export function unsentRows(client: Client, audience: Audience, after: number, since: number): HistoryRow[] {
  const message = and(eq(history.kind, 'asked'), gte(history.at, since));
  // state.md is left out, since it changes with every review.
  const entry = and(inArray(history.kind, ['fact', 'note', 'past']), notLike(history.thread, '%/state.md'));
  const allowed = withheld(client, audience).map(([first, last]) => notBetween(history.id, first, last));
  const fresh = and(gt(history.id, after), eq(history.audience, audience), eq(history.untrusted, false));
  return client.db
    .select()
    .from(history)
    .where(and(fresh, or(message, entry), ...allowed))
    .orderBy(history.id)
    .limit(ROWS)
    .all();
}

export const batchOf = (client: Client, rows: HistoryRow[]): Batch => ({
  source: `${rows[0]?.id}-${rows.at(-1)?.id}`,
  texts: rows
    .filter(({ text }) => text.trim() && !holdsSecret(text))
    .map(({ at, speaker, text }) =>
      clip(oneLine(`${localDate(at, client.settings.timezone)} ${speaker}: ${text}`), CHARS),
    ),
});

export const isKept = ({ db }: Client, row: number): boolean =>
  db.select({ id: history.id }).from(history).where(eq(history.id, row)).get() !== undefined;
