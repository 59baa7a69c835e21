export { reaches, requireGitHubReaders } from './access.ts';
