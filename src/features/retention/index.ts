export { erasableClients, eraseClient } from './erase-client.ts';
