import type { Feature } from '../../core/feature.ts';
import { postReadFailures, readAttachment } from './attachments.ts';
import { filesData } from './data.ts';
import { restoreDecision } from './restore-decision.ts';
import { shareProposal } from './share-file.ts';
import { fileTools } from './tools.ts';

export const filesFeature: Feature = {
  name: 'files',
  decisions: [restoreDecision],
  proposals: [shareProposal],
  commands: [
    {
      name: 'files',
      usage: { '': '[PATH…]', restore: 'PATH… [NUMBER]', share: 'PATH…' },
      description: {
        en: "List a file's earlier versions, bring one back, or share a file",
        zh: '查看或恢复文件的旧版本，或分享文件',
      },
      guests: true,
      run: async (context) => (await import('./command.ts')).runFiles(context),
    },
  ],
  data: filesData,
  tools: fileTools,
  on: { readAttachment, messagesRead: (context, _events, files) => postReadFailures(context, files) },
};
