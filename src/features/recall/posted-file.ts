// Opens a file that someone posted in a chat. History keeps only a reference, so it is fetched when it is asked for.

import { retainedSince } from '../../core/agent/threads.ts';
import type { StoredMessage } from '../../core/store/chat-messages.ts';
import type { ToolContext, ToolResult } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { type Address, platformOf } from '../../core/util/ids.ts';
import { clip } from '../../core/util/text.ts';
import { kindOf } from '../documents/index.ts';
import { readFile, saveToInbox } from '../files/index.ts';

type Posted = Pick<StoredMessage, 'speaker' | 'files' | 'at'> & { channel: string };

const folded = (name: string) => name.normalize('NFKC').trim().toLowerCase();

/** `posted` are the messages that this conversation may read, newest first. */
export async function openPostedFile(context: ToolContext, posted: Posted[], wanted: string): Promise<ToolResult> {
  const { client, channels, signal } = context;
  const files = posted.flatMap(({ files, ...message }) => (files ?? []).map((ref) => ({ ...message, ref })));
  const [found, ...older] = files.filter(({ ref }) => ref.id === wanted || folded(ref.name) === folded(wanted));
  const list = (some: typeof files) => some.slice(0, 20).map(({ ref }) => `${clip(ref.name, 100)} (id ${ref.id})`);
  if (!found) {
    const latest = files.length ? ['The latest that were:', ...list(files)] : [];
    const text = ['No file of that name or id was posted where this conversation can read.', ...latest].join('\n');
    return { text, failed: true, untrusted: files.length > 0 };
  }
  if (found.at < retainedSince(client, 'file_days'))
    throw new UserError('That file is older than this client keeps files. Ask for it to be sent again.');
  const platform = channels?.get(platformOf(found.channel as Address));
  if (!platform?.download) throw new UserError('The platform that has the file is not connected.');

  const { name, bytes } = await platform.download(found.ref, signal);
  signal.throwIfAborted();
  // Whoever can read this conversation's inbox could read the message too.
  const { name: path } = saveToInbox(context, name, bytes);
  const content: ToolResult =
    kindOf(bytes) === 'media' || found.ref.voice
      ? { text: 'It is a recording, which the transcribe tool can read.' }
      : await readFile.run({ path }, context).catch((error: unknown) => {
          if (!(error instanceof UserError)) throw error;
          return { text: `It could not be read: ${error.message}`, failed: true };
        });
  const others = list(older.filter(({ ref }) => ref.id !== found.ref.id));
  const lines = [
    `Saved as ${path}. Sender: ${clip(found.speaker, 160)}`,
    ...(others.length ? [`Older files have the same name: ${others.join(', ')}`] : []),
    content.text,
  ];
  return { ...content, text: lines.join('\n'), untrusted: true };
}
