// The notes that a new conversation gets automatically, from memory and from the client's external provider.
import type { StepContext } from '../../core/agent/context.ts';
import type { OpeningNotes } from '../../core/agent/hooks.ts';
import { note, outside } from '../../core/agent/prompt-blocks.ts';
import { visibleAudiences } from '../../core/chat/audience.ts';
import type { HistoryRow } from '../../core/store/history.ts';
import { recalled } from '../../core/store/tool-trace.ts';
import { mirrorNotes } from '../memory/index.ts';
import { askProviderAtStart, describeAnswer, withoutKnown, withoutRetired } from '../memory-providers/index.ts';
import { describeHit } from './recall.ts';

const MAX_NOTES = 3;
const NOTE_CHARS = 400;

/** Leaves out notes that hold outside text, since nobody asked for them. */
async function relevantNotes({ client, search, conversation, log }: StepContext, text: string): Promise<HistoryRow[]> {
  try {
    const audiences = visibleAudiences(conversation);
    mirrorNotes(client, search, audiences);
    const rows = await search.findRelevant(client, text, {
      audiences,
      kinds: ['note', 'summary'],
      limit: 2 * MAX_NOTES,
    });
    return rows.filter(({ untrusted }) => !untrusted).slice(0, MAX_NOTES);
  } catch (error) {
    log.warn({ err: error }, 'notes could not be searched');
    return [];
  }
}

export async function openingNotes(context: StepContext, text: string): Promise<OpeningNotes> {
  const [notes, provided] = await Promise.all([
    relevantNotes(context, text),
    askProviderAtStart(context, context.conversation, text),
  ]);
  return {
    used: notes.map(recalled),
    render(events, zone) {
      const own = notes.map((row) => describeHit(row, '', NOTE_CHARS, zone));
      // An erasure may have happened since the provider answered.
      const external = describeAnswer(withoutKnown(withoutRetired(context.client, provided), [...events, ...notes]));
      return {
        blocks: [
          ...(own.length ? [note(['From memory, in case it helps:', ...own].join('\n'))] : []),
          ...(external.length ? [note('From external memory, in case it helps:'), outside(external.join('\n'))] : []),
        ],
        sources: external.length ? [`external memory: ${provided.name}`] : [],
      };
    },
  };
}
