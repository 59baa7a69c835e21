export { Draft } from './draft.ts';
export {
  type Block,
  type Entry,
  headingOf,
  isEntry,
  newEntry,
  parseBlocks,
  parseEntry,
  quotes,
  renderBlocks,
  sameText,
  sizeOf,
} from './entries.ts';
export { lineOf } from './extract.ts';
export { overflowOf } from './facts.ts';
export {
  allAudiences,
  allFiles,
  archiveFile,
  archiveFiles,
  entriesIn,
  factFiles,
  profileFile,
  profileFiles,
  readEntries,
  snapshotFile,
  stateFile,
  UNFILED,
} from './files.ts';
export { type IdentityFile, proposeEdit, readIdentity, VOICE_FILES } from './identity.ts';
export { changeMemory, changesIn, nextNight } from './journal.ts';
export { memoryMessages } from './messages.ts';
export { mirrorNotes } from './mirror.ts';
export { reviewConversation } from './review.ts';
export { STATE_CHARS } from './snapshot.ts';
export { memoryVersions } from './tables.ts';
