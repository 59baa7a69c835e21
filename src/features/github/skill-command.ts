// `!skills pr` opens a pull request with a candidate's files.
import { UserError } from '../../core/util/errors.ts';
import { firstWord } from '../../core/util/text.ts';
import {
  exportedCandidate,
  messagesOf,
  type Subcommand,
  shortHash,
  skillMessages,
  verdictsInBrief,
} from '../skills/index.ts';
import { ownRepository, requireAccess } from './access.ts';
import { GitHub } from './api.ts';
import { openPullRequest } from './pull-request.ts';

export const pr: Subcommand = async (context, args) => {
  const { client, libraries } = context;
  const words = skillMessages[client.settings.language].export;
  const [id, written] = firstWord(args);
  const { library, candidate, folder, before, after } = exportedCandidate(context, id);
  if (!libraries.some(({ parent }) => parent)) throw new UserError(words.nameClient);
  requireAccess(client);
  const repository = ownRepository(client, written);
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
