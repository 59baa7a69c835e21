import { outsideSources } from '../../core/agent/transcript.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Feature } from '../../core/feature.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { memoryCommand } from './command.ts';
import { consolidate } from './consolidate.ts';
import { memoryData } from './data.ts';
import { memorySections } from './prompt-sections.ts';
import { memoryProposals } from './proposals.ts';
import { rememberCommand, shareNoteDecision } from './remember-command.ts';
import { reviewConversation } from './review.ts';
import { reviewLater, reviewWhenQuiet } from './review-job.ts';
import { memoryTools } from './tools.ts';
import { describeUsage } from './usage-line.ts';
import { keepMemoryVersion } from './versions.ts';

declare module '../../core/feature.ts' {
  interface Hooks {
    /** A memory file is being changed, in this transaction. */
    memoryChanged(client: Client): void;
    /** The nightly consolidation of a client's memory has ended. */
    memoryConsolidated(context: ClientContext, signal: AbortSignal): Promise<unknown>;
  }
}

export const memoryFeature: Feature = {
  name: 'memory',
  decisions: [shareNoteDecision],
  proposals: memoryProposals,
  commands: [rememberCommand, memoryCommand],
  data: memoryData,
  tools: memoryTools,
  jobs: [
    { kind: 'review', heldByPause: true, lowPriority: true, run: reviewWhenQuiet },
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
    runParked: reviewLater,
    runEnded: reviewLater,
    beforeCompression: (context, signal) =>
      reviewConversation(context, context.conversation.id, outsideSources(context), signal),
  },
  promptSections: memorySections,
};
