export { hasRepository, requireGitHubReaders } from './access.ts';
