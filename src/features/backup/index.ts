export { exportClient, unpackClient } from './export-client.ts';
