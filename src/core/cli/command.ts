import type { Client } from '../clients/client.ts';
import type { Environment } from '../config/environment.ts';
import type { Settings } from '../config/settings.ts';
import type { CliMessages } from '../messages/cli.ts';
import type { Language } from '../messages/language.ts';
import { UserError } from '../util/errors.ts';
import { printable } from '../util/printable.ts';
import type { SendRequest } from './request.ts';

export interface Invocation {
  /** The home folder, which may not exist yet. */
  home: string;
  language: Language;
  messages: CliMessages;
  features: Client['features'];
  operands: string[];
  /** A flag without a value is there as an empty string. */
  flags: Partial<Record<string, string>>;
  /** Runs one request in the running bot, or here if none runs. The home must exist. */
  call: SendRequest;
  /** For several requests in a row: if no bot runs, the lock and the databases are kept until `use` is done. */
  withOwner<T>(use: (call: SendRequest) => Promise<T>): Promise<T>;
  botIsRunning(): Promise<boolean>;
  /** A chat reply as terminal text. Its hints name CLI commands, with `--client` if a client is given. */
  render(markdown: string, options?: { client?: string; colour?: boolean }): string;
}

export interface CommandModule {
  /** Resolves with the exit status, or nothing for 0. */
  run(invocation: Invocation): Promise<number | undefined>;
}

export interface CliCommand {
  /** One or two words, such as `mcp login`. The longest name that matches is run. */
  name: string;
  /**
   * The usage line, which is also parsed as the grammar, such as `FILE [CODE] --client ID [--json]`.
   * What is not in brackets is required, and `WORD…` takes all the rest.
   */
  usage: string;
  /** Takes the same arguments as the chat command of this name, so hints in chat replies can point to it. */
  mirrorsChat?: boolean;
  /** The first line is the summary. */
  help: Record<Language, string[]>;
  load(): Promise<CommandModule>;
}

// Declared here because the types above import the platform's.
declare module '../chat/platform-definition.ts' {
  interface PlatformDefinition {
    /** The platform's own `steward` commands. */
    cli?: CliCommand[];
  }
}

export interface DoctorContext {
  home: string;
  language: Language;
  env: Environment;
  settings: Settings;
  /** The home and each client's folder, also of a client whose settings are broken. */
  folders: string[];
}

/** Prints data to stdout. */
export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

/** One line, with escapes for the control characters that JSON allows and `print` would remove. */
export const printJson = (value: unknown): void =>
  print(
    JSON.stringify(value).replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  );

/** Prints a message for the person to stderr. */
export const printNotice = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

/** Whether a person is there to see a question and answer it. */
export const canAsk = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

export function parseLimit({ flags, messages }: Invocation, usual: number, most: number): number {
  const { limit = String(usual) } = flags;
  if (/^\d+$/.test(limit) && Number(limit) >= 1 && Number(limit) <= most) return Number(limit);
  throw new UserError(messages.badLimit(limit, most));
}
