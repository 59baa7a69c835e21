import type { Feature } from '../../core/feature.ts';
import { recallCli } from './cli-commands.ts';
import { recallCommand } from './command.ts';
import { openingNotes } from './opening-notes.ts';
import { readChannelTool } from './read-channel.ts';
import { recallRequest } from './requests.ts';
import { recallTool } from './tool.ts';

export const recallFeature: Feature = {
  name: 'recall',
  cli: recallCli,
  requests: [recallRequest],
  commands: [recallCommand],
  data: 'none',
  tools: [recallTool, readChannelTool],
  on: { conversationOpening: openingNotes },
};
