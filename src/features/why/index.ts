export { type RunEvent as Moment, type RunRecord, runRecord } from './run-record.ts';
