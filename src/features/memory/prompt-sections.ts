import { type PromptSection, readPromptFile } from '../../core/agent/prompt.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { VOICE_FILES } from './identity.ts';
import { profileLines, snapshotLines, stateLines } from './snapshot.ts';

export const memorySections: PromptSection[] = [
  {
    layer: 'identity',
    order: 10,
    render: ({ client }) =>
      Object.fromEntries(VOICE_FILES.map((name) => [name, [readPromptFile(client.folder, name)]])),
  },
  {
    layer: 'knowledge',
    order: 10,
    render: ({ client, conversation }) => ({ Memory: snapshotLines(client, conversation) }),
  },
  {
    layer: 'knowledge',
    order: 40,
    render: ({ client, conversation }, people) => ({
      'Where we left off': conversation.brief ? [] : stateLines(client, conversation),
      ...Object.fromEntries(
        people.map(({ id, name }) => [
          `About ${clip(oneLine(name), 60)} (${id})`,
          profileLines(client, conversation, id),
        ]),
      ),
    }),
  },
];
