// A transcript, cut into what was asked and what came of it.

import type { ConversationContext } from '../../core/agent/context.ts';
import { DROPPED, readTranscript } from '../../core/agent/transcript.ts';
import { wasHeard } from '../../core/agent/user-message.ts';
import { textOf } from '../../core/model/model.ts';
import { unwrapped } from '../../core/tools/find-tool.ts';
import type { Recorded } from './cases/format.ts';

export interface Exchange {
  now: string;
  /** As the model was given it: with its speaker, files and background. */
  request: string;
  calls: Recorded[];
  answer: string;
}

const OPENING = /^<note>Now: ([^\n<]*)[\s\S]*?<\/note>\n/;

/** Oldest first. What a person adds while the work goes on belongs to the same exchange. */
export function exchangesIn(context: ConversationContext): Exchange[] {
  const rows = readTranscript(context);
  const parts = rows.flatMap((row) => row.parts);
  const results = new Map(parts.flatMap((part) => (part.type === 'result' ? [[part.id, part] as const] : [])));
  const exchanges: Exchange[] = [];
  for (const row of rows) {
    const open = exchanges.at(-1);
    if (wasHeard(row)) {
      const [opening = '', now = ''] = OPENING.exec(textOf(row)) ?? [];
      const request = textOf(row).slice(opening.length);
      if (open && !open.answer) open.request += `\n${request}`;
      else exchanges.push({ now, request, calls: [], answer: '' });
    } else if (open && row.role === 'assistant') {
      const calls = row.parts.flatMap((part) => (part.type === 'call' ? [unwrapped(part)] : []));
      open.answer = calls.length ? '' : textOf(row);
      for (const { id, name: tool, input } of calls) {
        const { text: result, failed } = results.get(id) ?? {};
        if (result !== undefined && result !== DROPPED)
          open.calls.push({ tool, input, result, ...(failed && { failed }) });
      }
    }
  }
  return exchanges;
}
