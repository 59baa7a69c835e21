// An extension with a tool, its own card, a job and a command. See docs/extensions.md.
import { defineExtension, defineTool, escapeMarkdown, z } from 'steward-agent/sdk';

const remind = defineTool({
  name: 'remind_channel',
  description: 'Post a reminder here after some minutes, once an approver agrees.',
  input: z.object({ text: z.string(), minutes: z.int().min(1) }),
  policy: 'auto', // It only posts a card, and the card does the asking.
  trusted: true,
  run({ text, minutes }, { postCard }) {
    postCard('confirm', { title: `Remind in ${minutes} min?`, body: escapeMarkdown(text), data: { text, minutes } });
    return 'An approver has been asked.';
  },
});

function onAccept({ text, minutes }, { storage, schedule, now }) {
  storage.set('count', (storage.get('count') ?? 0) + 1);
  schedule('send', now() + minutes * 60_000, text);
}

export default defineExtension({
  name: 'reminders',
  tools: [remind],
  cards: [{ name: 'confirm', onAccept }],
  jobs: [{ name: 'send', run: (text, { post }) => post(`Reminder: ${escapeMarkdown(text)}`) }],
  commands: [
    { name: 'reminders', description: 'Count reminders', run: (_, { storage }) => `${storage.get('count') ?? 0} set.` },
  ],
});
