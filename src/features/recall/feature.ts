import type { Feature } from '../../core/feature.ts';
import { recallCommand } from './command.ts';
import { openingNotes } from './opening-notes.ts';
import { readChannelTool } from './read-channel.ts';
import { recallTool } from './tool.ts';

export const recallFeature: Feature = {
  name: 'recall',
  commands: [recallCommand],
  data: 'none',
  tools: [recallTool, readChannelTool],
  on: { conversationOpening: openingNotes },
};
