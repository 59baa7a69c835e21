export { kindOf, MAX_MB } from './kind.ts';
export { imageForModel, readDocument } from './read.ts';
