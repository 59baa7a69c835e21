import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../../core/util/errors.ts';
import { clip, oneLine } from '../../../core/util/text.ts';
import { splitObjects } from './json.ts';
import { digestOf, type ImportedMessage } from './store.ts';
import { readTime, type TimeFault, type TimeOptions } from './time.ts';

export interface Fault {
  fault: TimeFault | 'notObject' | 'badJson' | 'tooLong' | 'missing' | 'notText';
  /** The field, the value or the parser's error message. */
  detail: string;
}

/** The names that exports use for each field. */
const NAMES = {
  id: ['id', 'messageid'],
  thread: ['thread', 'threadid', 'threadts', 'conversation', 'conversationid'],
  at: ['at', 'timestamp', 'ts', 'datetime', 'createdat', 'date', 'time'],
  speaker: ['speaker', 'author', 'sender', 'from', 'user'],
  text: ['text', 'content', 'message', 'body'],
  link: ['link', 'permalink'],
};
type Fields = Record<keyof typeof NAMES, string>;

const COMMENT_OR_FENCE = /^(?:\/\/|#|```\w*\s*$)/;

/** A long id loses digits as a JavaScript number. */
function asWritten(value: number, source: string): string {
  if (Number.isSafeInteger(value)) return String(value);
  return (
    source.match(/(?=[-\d.])(?<=":\s*)-?[\d.]+(?=\s*[,}])/g)?.find((digits) => Number(digits) === value) ??
    String(value)
  );
}

function fieldsOf(source: string | undefined): Fields | Fault {
  if (source === undefined) return { fault: 'tooLong', detail: '' };
  if (!source.startsWith('{')) return { fault: 'notObject', detail: clip(oneLine(source), 40) };
  let object: Record<string, unknown>;
  try {
    object = JSON.parse(source.replace(/,\s*\}$/, '}'));
  } catch (error) {
    return { fault: 'badJson', detail: oneLine(messageOf(error)).replace(/ \(line \d+ column \d+\)$/, '') };
  }
  const given = new Map(
    Object.entries(object).map(([key, value]) => [key.toLowerCase().replace(/[\s_-]/g, ''), value]),
  );
  const fields: Fields = { id: '', thread: '', at: '', speaker: '', text: '', link: '' };
  for (const field of Object.keys(NAMES) as (keyof Fields)[]) {
    const value = NAMES[field].map((name) => given.get(name)).find((one) => one !== undefined && one !== null) ?? '';
    if (typeof value === 'object' && field !== 'link') return { fault: 'notText', detail: field };
    const text =
      typeof value === 'number'
        ? asWritten(value, source)
        : stripVTControlCharacters(String(value)).replaceAll('\0', '');
    // SQLite would store a lone surrogate as another character, and a second import would not recognise the message.
    fields[field] = (field === 'text' ? text : oneLine(text.replace(/\p{Cc}/gu, ' '))).replace(/\p{Cs}/gu, '\ufffd');
  }
  const absent = (['text', 'at'] as const).find((field) => !fields[field].trim());
  return absent ? { fault: 'missing', detail: absent } : fields;
}

/** Each message of a file, or why its line cannot be read. */
export async function* readMessages(
  input: AsyncIterable<Buffer>,
  options: TimeOptions,
): AsyncGenerator<ImportedMessage | (Fault & { line: number })> {
  // Counts identical messages that have no id, so that a second "ok" in the same minute is kept.
  const repeats = new Map<string, number>();
  let [written, at]: [string, number | TimeFault] = ['', 'badDate'];
  for await (const { line, source } of splitObjects(input)) {
    if (source && COMMENT_OR_FENCE.test(source)) continue;
    const fields = fieldsOf(source);
    if ('fault' in fields) {
      yield { line, ...fields };
      continue;
    }
    if (fields.at !== written) {
      [written, at] = [fields.at, readTime(fields.at, options)];
      repeats.clear();
    }
    if (typeof at === 'string') {
      yield { line, fault: at, detail: clip(written, 60) };
      continue;
    }
    const { thread, speaker, text, link } = fields;
    let { id } = fields;
    if (!id) {
      const digest = digestOf(thread, written, speaker, text);
      const count = (repeats.get(digest) ?? 0) + 1;
      repeats.set(digest, count);
      id = count > 1 ? `${digest}-${count}` : digest;
    }
    yield { id, thread, at, speaker: speaker || 'unknown', text, link: /^https?:\/\/\S+$/i.test(link) ? link : null };
  }
}
