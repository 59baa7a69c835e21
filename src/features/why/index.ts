export { type Moment, type RunRecord, runRecord } from './run-record.ts';
