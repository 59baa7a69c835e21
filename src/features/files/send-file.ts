import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { addHistory } from '../../core/store/history.ts';
import { enqueueMessage, placeOf } from '../../core/store/outbox.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { MB } from '../../core/util/files.ts';
import { clip } from '../../core/util/text.ts';
import { requireFile } from './text-file.ts';
import { atPath, grantedPath } from './workspace.ts';

/** Telegram's limit. Slack allows more, but the file is stored in an outbox row until it is sent. */
const MAX_MB = 50;
const CAPTION_CHARS = 1000;

function checkSize(bytes: number): void {
  if (bytes <= MAX_MB * MB) return;
  throw new UserError(`Too large to send: ${Math.ceil(bytes / MB)} MB, and the limit is ${MAX_MB}.`);
}

/** Returns a tool result whose `commit` sends the file to this conversation. */
export function sendFile(
  context: ToolContext,
  name: string,
  bytes: Uint8Array,
  caption = '',
  real?: string,
): ToolResult {
  const { client, conversation, runId, sources } = context;
  if (conversation.brief) throw new UserError('A subtask cannot send files. Save it and give its path in your answer.');
  checkSize(bytes.length);
  const file = { name, base64: Buffer.from(bytes).toString('base64'), path: real };
  const short = caption.length <= CAPTION_CHARS;
  return {
    text: `${name} is on its way to this conversation.`,
    commit() {
      if (!short) enqueueMessage(client, placeOf(conversation), caption);
      enqueueMessage(client, placeOf(conversation), { text: short ? caption : '', file });
      const text = `[${clip(name, 200)}] ${caption}`.trim();
      addHistory(client, conversation, {
        kind: 'answer',
        speaker: 'Steward',
        text,
        untrusted: sources.length > 0,
        run: runId,
      });
    },
  };
}

export const sendFileTool = defineTool({
  name: 'send_file',
  description: 'Send a workspace file to this chat.',
  input: z.object({ path: z.string(), caption: z.string().optional() }),
  policy: 'auto',
  effect: 'repeatable',
  needsPerson: true,
  grantTarget: grantedPath,
  run: ({ path: given, caption }, context) =>
    atPath(given, context, async ({ name, real }) => {
      const stat = fs.statSync(real);
      requireFile(stat);
      checkSize(stat.size);
      return sendFile(context, path.posix.basename(name), await fs.promises.readFile(real), caption, real);
    }),
});
