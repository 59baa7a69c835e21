import type { Feature } from '../../core/feature.ts';

export const noteLeaksFeature: Feature = {
  name: 'note-leaks',
  data: 'none',
  on: {
    holdsPrivateText: async (outgoing, context) => (await import('./check.ts')).containsNotes(outgoing, context),
  },
};
