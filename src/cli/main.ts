#!/usr/bin/env node
import { print, printNotice } from '../core/cli/command.ts';
import { codeOf, messageOf, UserError } from '../core/util/errors.ts';
import { packageVersion } from '../core/util/files.ts';
import { redact } from '../core/util/secrets.ts';
import { UsageError } from './arguments.ts';

const USAGE_STATUS = 2;

async function main(args: string[]): Promise<number | undefined> {
  // Handled before the features are loaded, which takes most of the start-up time.
  if (args[0] === '--version' || args[0] === '-v') return void print(packageVersion());
  return (await import('./run.ts')).runCli(args);
}

function report(error: unknown): number {
  // A system error, such as a folder that cannot be written, names its own cause and file.
  const explained = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  printNotice(redact(!explained && error instanceof Error && error.stack ? error.stack : messageOf(error)));
  return error instanceof UsageError ? USAGE_STATUS : 1;
}

// A reader such as `head` may leave early. Losing stderr's reader is no reason to stop a bot.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : report(error)));
process.stderr.on('error', () => {});

process.exitCode = await main(process.argv.slice(2)).catch(report);
// SDKs leave idle connections and timers behind, so exit outright, once the pipes have taken everything.
for (const output of [process.stdout, process.stderr]) await new Promise((written) => output.write('', written));
process.exit();
