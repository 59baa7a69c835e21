export { finishErasure, queueUndoneErasures } from './jobs.ts';
export { clientErasedAt, copyLogBeside, hasLog, logClientErased } from './log.ts';
export { forgetMessages } from './messages.ts';
