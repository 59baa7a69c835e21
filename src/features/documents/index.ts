export { imageForModel } from './image.ts';
export { kindOf, MAX_MB } from './kind.ts';
export { readDocument } from './read.ts';
