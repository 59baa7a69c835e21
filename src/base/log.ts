import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { codeOf } from './errors.ts';
import { redact } from './secrets.ts';

export type Log = Logger;

/** JSON lines, on stderr by default. Log ids, never what people wrote; pass an error as `{ err }`. */
export function createLog(level = 'info', output: DestinationStream = destination({ fd: 2, sync: true })): Log {
  // SDK errors carry whole requests, tokens included, so only these fields are kept.
  const err = (error: unknown) =>
    error instanceof Error
      ? { type: error.name, message: error.message, code: codeOf(error), stack: error.stack }
      : { message: String(error) };
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err },
    },
    { write: (line) => output.write(redact(line)) },
  );
}
