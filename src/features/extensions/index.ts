export { loadExtensions } from './load.ts';
