export { Link } from './connection.ts';
export { digest, resolveServer } from './server.ts';
