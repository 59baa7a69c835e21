import type { Feature } from '../../core/feature.ts';

export const whyFeature: Feature = {
  name: 'why',
  commands: [
    {
      name: 'why',
      description: { en: 'Explain the last answer from the record', zh: '根据记录解释上一条回答' },
      guests: true,
      run: async (context) => (await import('./explain.ts')).runWhy(context),
    },
  ],
  data: 'none',
};
