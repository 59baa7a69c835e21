export { McpConnection as Link } from './connection.ts';
export { hashJson as digest, resolveServer } from './server.ts';
