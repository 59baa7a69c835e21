import { distinctRepositories, repositoryName } from '../util/repository.ts';
import { field, flag, listOf, type Reader, scalar, section } from './fields.ts';
import type { ClientSettings } from './settings.ts';

const names = scalar('owner/name, such as acme/website, or the address of the repository', (text) => {
  const found = text
    .split(/\s*[,、]\s*|\s+/)
    .filter(Boolean)
    .map(repositoryName);
  return found.every((name) => name !== undefined) ? found : undefined;
});

const repositories: Reader<string[]> = (node, reading) => distinctRepositories(listOf(names)(node, reading) ?? []);

export const github = section<ClientSettings['github']>({
  repositories: field<string[]>(repositories, []),
  shared: field(flag, false),
});
