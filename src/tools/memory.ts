import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { remember } from '../memory/snapshot.ts';
import { defineTool } from './tool.ts';

export const memoryTools = [
  defineTool({
    name: 'remember',
    description: 'Save one lasting fact, in a sentence that stands alone.',
    input: z.object({ text: z.string().trim().min(1) }),
    policy: 'auto',
    effect: 'repeatable',
    asksAfterOutsideText: true,
    async run({ text }, { client, scope, requester }) {
      const outcome = remember(client, scope.audience, text, `agent for ${requester.id}`);
      if (outcome === 'secret') throw new UserError('Not saved: it holds a secret.');
      return { text: outcome === 'known' ? 'Already known.' : `Saved for the ${scope.audience} audience.` };
    },
  }),
];
