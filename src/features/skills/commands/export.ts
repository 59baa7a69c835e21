// `/skills patch` and `/skills pr`. Both export the version that the card shows, and decide nothing.
import path from 'node:path';
import { say } from '../../../core/store/outbox.ts';
import { UserError } from '../../../core/util/errors.ts';
import { fenced, firstWord, literal } from '../../../core/util/text.ts';
import { ownRepository, requireAccess } from '../../github/access.ts';
import { evolutionWording } from '../../learning/evolution/messages.ts';
import { shortHash } from '../bundle.ts';
import { liveFolder, versionOf } from '../ledger.ts';
import { gitPatch } from '../patch.ts';
import { verdictsInBrief } from '../staging.ts';
import { type Desk, findCandidate, requireRole, type Subcommand, wordsOf } from './context.ts';

const exportWords = ({ client }: Desk) => evolutionWording[client.settings.language];

function exported(desk: Desk, id: string) {
  const located = findCandidate(desk, id);
  if (!located) throw new UserError(wordsOf(desk).noSuchCandidate(literal(id || '…')));
  const { library, candidate } = located;
  requireRole(desk, library);
  return {
    ...located,
    folder: path.relative(desk.client.home, liveFolder(library, candidate.name)).split(path.sep).join('/'),
    before: versionOf(library, candidate.base),
    after: versionOf(library, candidate.hash),
  };
}

export function patchOf(desk: Desk, id: string): { name: string; text: string } {
  const { candidate, folder, before, after } = exported(desk, id);
  const text = gitPatch(folder, before, after);
  if (!text) throw new UserError(exportWords(desk).noChange);
  return { name: candidate.folder, text };
}

export const patch: Subcommand = (desk, id) => {
  const { client, places } = desk;
  const { name, text } = patchOf(desk, id);
  const [caption, inline] = [exportWords(desk).patch(literal(name)), fenced(text, 'diff')];
  if (places.length === 0) return inline;
  const file = { name: `${name}.patch`, base64: Buffer.from(text).toString('base64') };
  client.commit(() => {
    for (const place of places) say(client, place, { text: caption, file, fallback: `${caption}\n\n${inline}` });
  });
  return undefined;
};

export const pr: Subcommand = async (desk, args) => {
  const { client, libraries } = desk;
  const words = exportWords(desk);
  const [id, written] = firstWord(args);
  const { library, candidate, folder, before, after } = exported(desk, id);
  if (!libraries.some(({ parent }) => parent)) throw new UserError(words.nameClient);
  requireAccess(client);
  const repository = ownRepository(client, written);
  const { GitHub } = await import('../../github/api.ts');
  const { openPullRequest } = await import('../../github/pull-request.ts');
  const hash = shortHash(candidate.hash);
  const url = await openPullRequest(new GitHub(client), repository, {
    branch: `steward/${candidate.name.replace(/[^\w-]+/g, '_')}-${hash}`,
    title: `${before.length ? wordsOf(desk).upgrade : wordsOf(desk).newSkill}: ${candidate.name}`,
    body: words.pullBody(hash, verdictsInBrief(library, candidate)),
    files: after.map((file) => ({ ...file, path: `${folder}/${file.path}` })),
    removed: before
      .filter((old) => !after.some((file) => file.path === old.path))
      .map((old) => `${folder}/${old.path}`),
  });
  return url ? words.pull(url) : words.noChange;
};
