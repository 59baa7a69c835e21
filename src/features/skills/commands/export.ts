// `/skills patch` and `/skills pr`. Both export the version that the card shows, and decide nothing.
import path from 'node:path';
import { enqueueMessage } from '../../../core/store/outbox.ts';
import { UserError } from '../../../core/util/errors.ts';
import { escapeMarkdown, fenced, firstWord } from '../../../core/util/text.ts';
import { ownRepository, requireAccess } from '../../github/access.ts';
import { shortHash } from '../bundle.ts';
import { liveFolder, versionOf } from '../ledger.ts';
import { skillMessages } from '../messages.ts';
import { gitPatch } from '../patch.ts';
import { verdictsInBrief } from '../staging.ts';
import { findCandidate, messagesOf, requireRole, type SkillsContext, type Subcommand } from './context.ts';

const exportWords = ({ client }: SkillsContext) => skillMessages[client.settings.language].export;

function exported(context: SkillsContext, id: string) {
  const located = findCandidate(context, id);
  if (!located) throw new UserError(messagesOf(context).noSuchCandidate(escapeMarkdown(id || '…')));
  const { library, candidate } = located;
  requireRole(context, library);
  return {
    ...located,
    folder: path.relative(context.client.home, liveFolder(library, candidate.name)).split(path.sep).join('/'),
    before: versionOf(library, candidate.base),
    after: versionOf(library, candidate.hash),
  };
}

export function patchOf(context: SkillsContext, id: string): { name: string; text: string } {
  const { candidate, folder, before, after } = exported(context, id);
  const text = gitPatch(folder, before, after);
  if (!text) throw new UserError(exportWords(context).noChange);
  return { name: candidate.folder, text };
}

export const patch: Subcommand = (context, id) => {
  const { client, places } = context;
  const { name, text } = patchOf(context, id);
  const [caption, inline] = [exportWords(context).patch(escapeMarkdown(name)), fenced(text, 'diff')];
  if (places.length === 0) return inline;
  const file = { name: `${name}.patch`, base64: Buffer.from(text).toString('base64') };
  client.commit(() => {
    for (const place of places)
      enqueueMessage(client, place, { text: caption, file, fallback: `${caption}\n\n${inline}` });
  });
  return undefined;
};

export const pr: Subcommand = async (context, args) => {
  const { client, libraries } = context;
  const words = exportWords(context);
  const [id, written] = firstWord(args);
  const { library, candidate, folder, before, after } = exported(context, id);
  if (!libraries.some(({ parent }) => parent)) throw new UserError(words.nameClient);
  requireAccess(client);
  const repository = ownRepository(client, written);
  const { GitHub } = await import('../../github/api.ts');
  const { openPullRequest } = await import('../../github/pull-request.ts');
  const hash = shortHash(candidate.hash);
  const url = await openPullRequest(new GitHub(client), repository, {
    branch: `steward/${candidate.name.replace(/[^\w-]+/g, '_')}-${hash}`,
    title: `${before.length ? messagesOf(context).upgrade : messagesOf(context).newSkill}: ${candidate.name}`,
    body: words.pullBody(hash, verdictsInBrief(library, candidate)),
    files: after.map((file) => ({ ...file, path: `${folder}/${file.path}` })),
    removed: before
      .filter((old) => !after.some((file) => file.path === old.path))
      .map((old) => `${folder}/${old.path}`),
  });
  return url ? words.pull(url) : words.noChange;
};
