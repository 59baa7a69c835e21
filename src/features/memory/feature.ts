import { outsideSources } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import { expireRows } from '../../core/data/retain.ts';
import type { Feature } from '../../core/feature.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { memoryCommand } from './command.ts';
import { consolidate } from './consolidate.ts';
import { entryProposal } from './edit-entry.ts';
import { findingsProposal } from './extract.ts';
import { fileProposal } from './identity.ts';
import { rememberCommand, shareNoteDecision } from './remember-command.ts';
import { reviewConversation, reviewWhenIdle, scheduleReview } from './review.ts';
import { keepMemoryVersion, memorySections } from './snapshot.ts';
import { memoryTools } from './tools.ts';
import { describeUsage } from './views.ts';

declare module '../../core/feature.ts' {
  interface Hooks {
    /** A memory file is being changed, in this transaction. */
    memoryChanged(client: Client): void;
    /** The nightly consolidation of a client's memory has ended. */
    memoryConsolidated(context: ClientContext, signal: AbortSignal): Promise<unknown>;
  }
}

const UNUSED_VERSION =
  "'memory@' || hash NOT IN (SELECT value FROM runs, json_each(runs.used) WHERE value LIKE 'memory@%')";

export const memoryFeature: Feature = {
  name: 'memory',
  decisions: [shareNoteDecision],
  proposals: [findingsProposal, fileProposal, entryProposal],
  commands: [rememberCommand, memoryCommand],
  data: {
    forget: async () => (await import('./forget.ts')).forget,
    // Memory itself never expires, only the record of what a prompt held.
    retain: {
      snapshots: (night, before) => expireRows(night, 'memory_versions', `at < ? AND ${UNUSED_VERSION}`, before),
    },
    eraseClient: 'none',
  },
  tools: memoryTools,
  jobs: [
    { kind: 'review', heldByPause: true, lowPriority: true, run: reviewWhenIdle },
    {
      kind: 'consolidate',
      heldByPause: true,
      dependsOnAge: true,
      lowPriority: true,
      async run(context, occasion, signal) {
        await consolidate(context, occasion !== 'dated', signal);
        if (occasion === 'nightly')
          await Promise.all(context.client.features.emit('memoryConsolidated', context, signal));
      },
    },
  ],
  on: {
    describeUsage,
    promptUsed: ({ client, conversation }, known) => keepMemoryVersion(client, conversation.audience, known.Memory),
    runParked: scheduleReview,
    runEnded: scheduleReview,
    beforeCompression: (context, signal) =>
      reviewConversation(context, context.conversation.id, outsideSources(context), signal),
  },
  promptSections: memorySections,
};
