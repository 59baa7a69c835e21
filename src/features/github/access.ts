// Which repositories are a client's. Any token may span clients, so a client reaches only those that it lists.
import path from 'node:path';
import type { Client } from '../../core/clients/client.ts';
import { whyWithheldFrom } from '../../core/config/variables.ts';
import { UserError } from '../../core/util/errors.ts';
import { repositoryName, sameRepository } from '../../core/util/github-repository.ts';
import { clip } from '../../core/util/text.ts';
import type { Plan } from '../schedules/index.ts';
import { githubMessages } from './messages.ts';

type GitHubSettings = Pick<Client, 'folder' | 'settings' | 'variable'>;

export const messagesOf = ({ settings }: Pick<Client, 'settings'>) => githubMessages[settings.language];

export const apiUrl = (client: GitHubSettings): string =>
  (client.variable('GITHUB_API_URL') ?? 'https://api.github.com').trim().replace(/\/+$/, '');

/** Why this client cannot use GitHub, with the fix. Undefined if it can. */
export function lacking(client: GitHubSettings): string | undefined {
  const messages = messagesOf(client);
  const { id, github } = client.settings;
  if (!client.variable('GITHUB_TOKEN')) return messages.noToken(id);
  if (!github.repositories.length) return messages.noRepositories(id);
  const withheld = whyWithheldFrom(client, 'GITHUB_API_URL', 'GITHUB_TOKEN');
  if (withheld) return withheld;
  const url = apiUrl(client);
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? undefined : messages.badAddress;
}

export function requireAccess(client: GitHubSettings): void {
  const problem = lacking(client);
  if (problem) throw new UserError(problem);
}

export const hasRepository = ({ settings }: Pick<Client, 'settings'>, repository: string): boolean =>
  settings.github.repositories.some((one) => sameRepository(one, repository));

export const isTeamOnly = ({ settings }: Pick<Client, 'settings'>): boolean => !settings.github.shared;

/** Refuses a digest or a GitHub webhook that the client's own people would read, unless the client has opted in. */
export function requireGitHubReaders(client: GitHubSettings, { origin, destination }: Plan): void {
  if ((origin.clientFacing || destination.clientFacing) && isTeamOnly(client))
    throw new UserError(messagesOf(client).teamOnly(client.settings.id));
}

/** Resolves a name to one of the client's repositories, or throws. The name is optional if there is only one. */
export function ownRepository(client: GitHubSettings, written: string | undefined): string {
  requireAccess(client);
  const messages = messagesOf(client);
  const { repositories } = client.settings.github;
  const wanted = written?.trim() || (repositories.length === 1 ? repositories[0] : undefined);
  if (!wanted) throw new UserError(messages.whichRepository(repositories.join(', ')));
  const [byBasename, another] = repositories.filter((one) => sameRepository(path.posix.basename(one), wanted));
  const name = repositoryName(wanted) ?? (another ? undefined : byBasename);
  if (!name) throw new UserError(messages.notAName(clip(wanted, 100)));
  if (!hasRepository(client, name)) throw new UserError(messages.notListed(name, repositories.join(', ')));
  return name;
}
