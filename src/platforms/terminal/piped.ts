import type { Writable } from 'node:stream';
import { printable } from '../../core/util/printable.ts';
import { type ChatOptions, Conversation } from './conversation.ts';
import { plain } from './markdown.ts';
import { terminalMessages } from './messages.ts';

/** Sends each line when the one before has been answered. Resolves with whether every line was dealt with. */
export async function chatByPipe(
  options: ChatOptions,
  lines: AsyncIterable<string> | Iterable<string>,
  { stdout, stderr }: { stdout: Writable; stderr: Writable },
): Promise<boolean> {
  const messages = terminalMessages[options.language];
  const note = (text: string) => void stderr.write(`${printable(text)}\n`);
  let output = stdout;
  const print = (shown: string[]) => void output.write(`${shown.join('\n')}\n`);
  const conversation = new Conversation(options, { streams: false, paint: plain, print, note });
  const fail = (text: string) => {
    note(text);
    return false;
  };

  try {
    await conversation.settled();
    if (options.client) {
      // The confirmation is not an answer to anything that was piped in.
      output = stderr;
      conversation.send({ kind: 'command', name: 'client', args: options.client });
      await conversation.settled();
      output = stdout;
    }
    for await (const text of lines) {
      if (conversation.closed || conversation.failed) break;
      const line = conversation.read(text);
      if (line.kind === 'exit') break;
      if (line.kind === 'unknown-choice') return fail(messages.noSuchChoice(text.trim()));
      if (line.kind === 'question') return fail(messages.answerMissing(text.trim(), line.question));
      if (line.kind !== 'blank') conversation.send(line);
      await conversation.settled();
    }
    return conversation.closed ? fail(messages.closed) : !conversation.failed;
  } finally {
    conversation.leave();
  }
}
