// The process that parses one file. Only the library for that kind of file is loaded.

import { FileProblem, type FileProblemKind } from '../../core/chat/file-problem.ts';
import type { Image } from '../../core/model/transcript.ts';

const JOBS = {
  pdf: async () => (await import('./pdf.ts')).readPdf,
  office: async () => (await import('./office.ts')).readOffice,
  table: async () => (await import('./csv.ts')).readCsv,
  image: async () => (await import('./image.ts')).scaleImage,
};

export type Job = keyof typeof JOBS;
export type Result<J extends Job> = J extends 'image' ? Image : string;
export type Reply = { value: Result<Job> } | { problem: FileProblemKind };

const MAX_TEXT = 8_000_000;

process.on('message', async ({ job, bytes }: { job: Job; bytes: Uint8Array }) => {
  // Outside the `try`, so that a missing library crashes the process and is not reported as a damaged file.
  const read = await JOBS[job]();
  let reply: Reply;
  try {
    const value = await read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    reply = typeof value === 'string' && value.length > MAX_TEXT ? { problem: 'heavy' } : { value };
  } catch (error) {
    reply = { problem: error instanceof FileProblem ? error.problem : 'damaged' };
  }
  process.send?.(reply);
});
