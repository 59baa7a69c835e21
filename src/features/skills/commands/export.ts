// `!skills patch` exports the version that a candidate's card shows. The candidate stays in staging.

import { enqueueMessage } from '../../../core/store/outbox.ts';
import { UserError } from '../../../core/util/errors.ts';
import { escapeMarkdown, fenced } from '../../../core/util/text.ts';
import { skillMessages } from '../messages.ts';
import { gitPatch } from '../patch.ts';
import { exportedCandidate, type SkillsContext, type Subcommand } from './context.ts';

const exportMessages = ({ client }: SkillsContext) => skillMessages[client.settings.language].export;

export function patchOf(context: SkillsContext, id: string): { name: string; text: string } {
  const { candidate, folder, before, after } = exportedCandidate(context, id);
  const text = gitPatch(folder, before, after);
  if (!text) throw new UserError(exportMessages(context).noChange);
  return { name: candidate.folder, text };
}

export const patch: Subcommand = (context, id) => {
  const { client, places } = context;
  const { name, text } = patchOf(context, id);
  const [caption, inline] = [exportMessages(context).patch(escapeMarkdown(name)), fenced(text, 'diff')];
  if (places.length === 0) return inline;
  const file = { name: `${name}.patch`, base64: Buffer.from(text).toString('base64') };
  client.commit(() => {
    for (const place of places)
      enqueueMessage(client, place, { text: caption, file, fallback: `${caption}\n\n${inline}` });
  });
  return undefined;
};
