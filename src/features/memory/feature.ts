import { outsideSources } from '../../core/agent/transcript.ts';
import type { Feature } from '../../core/feature.ts';
import { memoryCommand } from './command.ts';
import { consolidate } from './consolidate.ts';
import { memoryData } from './data.ts';
import { memoryProposals } from './proposals.ts';
import { rememberCommand, shareNoteDecision } from './remember-command.ts';
import { reviewConversation } from './review.ts';
import { reviewLater, reviewWhenQuiet } from './review-job.ts';
import { memoryTools } from './tools.ts';
import { describeUsage } from './usage-line.ts';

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
          await (await import('../learning/procedures.ts')).proposeProcedures(context, signal);
      },
    },
  ],
  on: {
    describeUsage,
    runParked: reviewLater,
    runEnded: reviewLater,
    beforeCompression: (context, signal) =>
      reviewConversation(context, context.conversation.id, outsideSources(context), signal),
  },
};
