// Decides whether opening a URL needs approval. Untrusted text can tell the model to put a secret in a URL, so a URL is
// safe only if it appeared verbatim in the conversation before the model wrote it.
import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import type { Part } from '../../core/model/transcript.ts';
import { conversations, history, messages } from '../../core/store/client-schema.ts';
import { unwrapCall } from '../../core/tools/find-tool.ts';
import type { ToolContext } from '../../core/tools/tool.ts';

type UrlContext = Pick<ToolContext, 'client' | 'conversation' | 'sources'>;
type Row = typeof messages.$inferSelect;
/** `given` by a person or tool, `written` by the model, or `relayed` in model-written text such as a summary. */
type Mention = 'given' | 'written' | 'relayed';

/** Calling these tools does not count as writing the URL: they echo it only after it has been opened. */
const URL_TOOLS = ['fetch_url', 'browser_open'];
const MAX_ROWS = 300;
const WITH_SCHEME = /https?:\/\/[^\s<>"`|\\]+/gi;
const BARE = /(?<![\w@./-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![\w-])(?:[:/][^\s<>"`|\\]*)?/gi;

const keyOf = (url: string): string | undefined =>
  URL.canParse(url) ? new URL(url).href.replace(/^https?:/, '') : undefined;

/** The ways to read a URL in prose: it may end before a closing bracket, punctuation, Chinese text or a #. */
function possibleUrls(run: string): string[] {
  let depth = 0;
  const unmatchedBracket = run.split('').findIndex((character) => {
    depth += Number('(['.includes(character)) - Number(')]'.includes(character));
    return depth < 0;
  });
  return [
    run.length,
    unmatchedBracket,
    run.search(/[^ -~]/),
    run.search(/[，。、；：！？（）「」【】《》“”]/),
    run.indexOf('#'),
  ]
    .filter((end) => end > 0)
    .map((end) => run.slice(0, end))
    .flatMap((url) => [url, url.replace(/[.,;:!?'*_~]{1,4}$/, '')]);
}

/** Whether the text contains the URL. In a person's text, a URL without a scheme also counts. */
function containsUrl(text: string, key: string, byPerson = false): boolean {
  const spaced = text.replace(/\]\(|[，。、；](?=https?:)/g, ' ');
  const bare = byPerson ? (spaced.match(BARE) ?? []).map((site) => `https://${site}`) : [];
  return [...(spaced.match(WITH_SCHEME) ?? []), ...bare].some((run) =>
    possibleUrls(run).some((one) => keyOf(one) === key),
  );
}

const stringsIn = (value: unknown): string[] =>
  value && typeof value === 'object' ? Object.entries(value).flat().flatMap(stringsIn) : [String(value)];

function firstMention(rows: Row[], isSubagent: boolean, url: string, key: string): Mention | undefined {
  const tools = new Map<string, string>();
  const wrote = (text: string) => text.includes(url) || containsUrl(text, key);
  const mentionIn = (part: Part, { role, summary }: Row): Mention | false => {
    if (part.type === 'call') {
      const { name, input } = unwrapCall(part);
      tools.set(part.id, name);
      return !URL_TOOLS.includes(name) && stringsIn(input).some(wrote) && 'written';
    }
    if (part.type === 'result') {
      return !part.failed && containsUrl(part.text, key) && (tools.get(part.id) === 'delegate' ? 'relayed' : 'given');
    }
    if (role === 'assistant') return containsUrl(part.text, key) && 'written';
    // A tool result that arrives late may be a subagent's report. Other tools' results are also found in history.
    const relayed = isSubagent || summary || !part.text.startsWith('<note>Now: ');
    return containsUrl(part.text, key) && (relayed ? 'relayed' : 'given');
  };
  for (const row of rows) {
    for (const part of row.parts) {
      const mention = mentionIn(part, row);
      if (mention) return mention;
    }
  }
  return undefined;
}

function wasGiven(url: string, key: string, { client: { db }, conversation }: UrlContext): boolean {
  const { channel, thread, audience } = conversation;
  const { hostname } = new URL(url);
  const entries = db
    .select({ kind: history.kind, speaker: history.speaker, text: history.text })
    .from(history)
    .where(
      and(
        eq(history.channel, channel),
        eq(history.thread, thread ?? ''),
        eq(history.audience, audience),
        inArray(sql`+${history.kind}`, ['asked', 'overheard', 'tool']),
        hostname.includes('xn--') ? undefined : sql`instr(lower(${history.text}), ${hostname})`,
      ),
    )
    .orderBy(desc(history.id))
    .limit(MAX_ROWS)
    .all();
  if (entries.some(({ kind, text }) => kind !== 'tool' && containsUrl(text, key, true))) return true;

  // Subagents run in their parent's thread, and a URL that one wrote may come back in another's result.
  const mentions = db
    .select({ id: conversations.id, brief: conversations.brief })
    .from(conversations)
    .where(
      and(
        eq(conversations.channel, channel),
        sql`${conversations.thread} is ${thread}`,
        eq(conversations.audience, audience),
      ),
    )
    .all()
    .map(({ id, brief }) => {
      const rows = db.select().from(messages).where(eq(messages.conversation, id)).orderBy(messages.id).all();
      return firstMention(rows, brief !== null, url, key);
    });
  if (mentions.includes('written')) return false;
  return (
    mentions.includes('given') ||
    entries.some(({ speaker, text }) => !/^delegate\b/.test(speaker) && containsUrl(text, key))
  );
}

/** The `asks` of a tool that opens a URL. An invalid URL needs no approval, because the tool refuses it. */
export function approvalToOpen(url: string, context: UrlContext): 'outside' | undefined {
  const key = context.sources.length ? keyOf(url) : undefined;
  return key === undefined || wasGiven(url, key, context) ? undefined : 'outside';
}

/** The `grantTarget` of a tool that acts on a page. */
export const hostTarget = (url: string) => ({ host: (URL.canParse(url) && new URL(url).host) || url });
