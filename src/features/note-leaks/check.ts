// Detects a client's notes in outgoing text. A prompt injection can tell the model to put them in a search or a form.
import path from 'node:path';
import querystring from 'node:querystring';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { visibleAudiences } from '../../core/chat/audience.ts';
import { recentHistory } from '../../core/store/history.ts';
import type { ToolContext } from '../../core/tools/tool.ts';
import { fileStamp, readText } from '../../core/util/files.ts';
import { hasPhrase, withoutComments } from '../../core/util/text.ts';
import { allFiles, VOICE_FILES } from '../memory/index.ts';
import { getSchedule } from '../schedules/index.ts';
import { keysOfNote, type Term, termsOfOutgoing, valuesIn } from './terms.ts';

type Context = Pick<ToolContext, 'client' | 'conversation' | 'scope'>;

const PUBLIC_SOURCE = /^(web_search|fetch_url|browser_open|youtube_transcript)\b/;
const RECENT_ROWS = 60;
/** Text is processed in chunks of this many characters, yielding to other work between them. */
const CHUNK = 1000;
const CHUNK_OVERLAP = 100;
/** Eight bytes each, over all clients. */
const MAX_CACHED_KEYS = 2_000_000;

/** An LRU cache of sorted key hashes by file. It holds only hashes, so that no erased word stays in memory. */
const cache = new Map<string, { stamp: string; hashes: Float64Array }>();

/** Two 32-bit multiplicative hashes, joined into the 53 bits that a number holds. */
function hashOf(key: string): number {
  let [low, high] = [0x811c9dc5, 0x41c6ce57];
  for (let at = 0; at < key.length; at++) {
    low = Math.imul(low ^ key.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ key.charCodeAt(at), 0x5bd1e995) ^ (high >>> 15);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

function includes(sorted: Float64Array, hash: number): boolean {
  let [from, to] = [0, sorted.length];
  while (from < to) {
    const middle = (from + to) >>> 1;
    if ((sorted[middle] as number) < hash) from = middle + 1;
    else to = middle;
  }
  return sorted[from] === hash;
}

async function* chunksOf(texts: string[]): AsyncGenerator<string> {
  let sincePause = 0;
  for (const text of texts) {
    for (let at = 0; at < text.length; at += CHUNK) {
      const chunk = text.slice(at, at + CHUNK + CHUNK_OVERLAP);
      yield chunk;
      sincePause += chunk.length;
      if (sincePause < CHUNK) continue;
      sincePause = 0;
      await nextTurn();
    }
  }
}

async function hashesOf(file: string, figuresOnly: boolean): Promise<Float64Array> {
  const stamp = fileStamp(file);
  if (!stamp) return new Float64Array();
  let entry = cache.get(file);
  if (entry?.stamp !== stamp) {
    const found = new Set<number>();
    for await (const line of chunksOf(withoutComments(readText(file) ?? '').split('\n')))
      for (const key of keysOfNote(line, figuresOnly)) found.add(hashOf(key));
    entry = { stamp, hashes: Float64Array.from(found).sort() };
    let size = found.size;
    for (const [other, { hashes }] of [...cache].reverse()) {
      size += hashes.length;
      if (size > MAX_CACHED_KEYS) cache.delete(other);
    }
  }
  cache.delete(file);
  cache.set(file, entry);
  return entry.hashes;
}

/** Includes object keys, and the URL-decoded form of each text. */
function textsIn(value: unknown): string[] {
  if (value && typeof value === 'object') return Object.entries(value).flat().flatMap(textsIn);
  if (typeof value !== 'string' && typeof value !== 'number') return [];
  return [...new Set([String(value), querystring.unescape(String(value))])];
}

/** Whether any term is not the client's name, a person's own recent words, or a name on a public page. */
async function anySensitive(terms: Term[], clientWords: string[], { client, conversation }: Context): Promise<boolean> {
  const rows = recentHistory(client, conversation, RECENT_ROWS);
  const task = getSchedule(client, conversation.brief?.schedule ?? '')?.plan.prompt ?? '';
  // A row with no message id is a button choice, whose words the model wrote.
  const typed = rows.filter(({ kind, messageId, untrusted }) => kind === 'asked' && messageId && !untrusted);
  const given = new Set(clientWords);
  for await (const chunk of chunksOf([task, ...typed.map(({ text }) => text)]))
    for (const value of valuesIn(chunk)) given.add(value);
  const pages = rows.filter(
    ({ kind, speaker, untrusted }) => kind === 'tool' && untrusted && PUBLIC_SOURCE.test(speaker),
  );
  for (const { parts, name } of terms) {
    if (parts.every((part) => given.has(part))) continue;
    if (!name || !pages.some(({ text }) => hasPhrase(text, name))) return true;
    await nextTurn();
  }
  return false;
}

/** Whether `outgoing` holds distinctive words or figures from the notes that this conversation can read. */
export async function containsNotes(outgoing: unknown, context: Context): Promise<boolean> {
  const { client, scope } = context;
  const notes: Float64Array[] = [];
  for (const file of visibleAudiences(scope).flatMap((audience) => allFiles(client, audience)))
    notes.push(await hashesOf(path.join(client.home, file), false));
  for (const file of ['AGENTS.md', ...VOICE_FILES]) notes.push(await hashesOf(path.join(client.folder, file), true));
  const clientWords = valuesIn(`${client.settings.name} ${client.id}`);
  const matched = new Map<string, Term>();
  for await (const chunk of chunksOf([textsIn(outgoing).join('\n')])) {
    for (const term of termsOfOutgoing(chunk, clientWords)) {
      const hash = hashOf(term.key);
      if (notes.some((hashes) => includes(hashes, hash))) matched.set(term.key, term);
    }
  }
  return matched.size > 0 && anySensitive([...matched.values()], clientWords, context);
}
