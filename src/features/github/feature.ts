import type { Feature } from '../../core/feature.ts';
import { digestSource } from './digest-source.ts';
import { githubTools } from './tools.ts';

export const githubFeature: Feature = {
  name: 'github',
  variables: ['GITHUB_TOKEN', 'GITHUB_API_URL'],
  skillCommands: [{ name: 'pr', usage: 'ID [REPOSITORY]', load: async () => (await import('./skill-command.ts')).pr }],
  commands: [
    {
      name: 'digest',
      description: { en: 'Give the GitHub digest now', zh: '立即生成 GitHub 简报' },
      run: async (context) => (await import('./digest-command.ts')).runDigest(context),
    },
  ],
  data: 'none',
  scheduleSources: [digestSource],
  ...githubTools,
};
