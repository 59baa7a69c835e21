export { fileHolds, textHolds } from './forget.ts';
export { saveToInbox } from './received.ts';
export { sendFile } from './send-file.ts';
export { autoOfferShare, TO_SHARE } from './share-file.ts';
export { linesOf, loadText, PAGE, requireFile, unixLines } from './text-file.ts';
export { readFile } from './tools.ts';
export { keepVersion, sameBytes, type TreeEntry, walkTree } from './versions.ts';
export { atPath, type Location, locate } from './workspace.ts';
export { prepareChange, removeFile, saveFile, type Writer } from './workspace-changes.ts';
