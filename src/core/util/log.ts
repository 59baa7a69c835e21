import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { codeOf } from './errors.ts';
import { redact } from './secrets.ts';

export type Log = Logger;

/** A line that cannot be written, as on a full disk, is dropped: it must not end the bot or pile up in memory. */
function standardError(): DestinationStream {
  const open = (): DestinationStream => destination({ fd: 2, sync: true }).on('error', () => (stream = open()));
  let stream = open();
  return { write: (line) => stream.write(line) };
}

/** JSON lines, on stderr by default. Log ids, never what people wrote; pass an error as `{ err }`. */
export function createLog(level = 'info', output: DestinationStream = standardError()): Log {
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
