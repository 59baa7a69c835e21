export { destinationOf } from './tools.ts';
