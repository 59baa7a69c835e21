// The types that an extension is written against. sdk.ts exports them, so they are public: see docs/extensions.md.

import type { z } from 'zod';
import type { PlatformDefinition } from './chat/platform-definition.ts';
import type { Language } from './messages/language.ts';

type Awaitable<T> = T | Promise<T>;
// biome-ignore lint/suspicious/noExplicitAny: only the extension knows what it stored, and plain JavaScript cannot say.
type Json = any;

export interface Person {
  /** Such as `slack:U0123ABC`. */
  id: string;
  name: string;
}

/**
 * JSON values, kept apart by extension, client and audience: what was stored in a team channel cannot be read in a
 * shared channel or a DM. Backups include it, and `/forget` deletes each entry that holds the words.
 */
export interface ExtensionStorage {
  get<Value = Json>(key: string): Value | undefined;
  set(key: string, value: unknown): void;
  delete(key: string): void;
  keys(): string[];
}

/** One client, and the place where the work began. A card or a job gets the place of the work that made it. */
export interface ExtensionContext {
  client: { id: string; name: string; language: Language; timezone: string };
  /** The client's own people read this place. */
  clientFacing: boolean;
  storage: ExtensionStorage;
  /** Milliseconds since 1970. */
  now(): number;
  /** A variable from the client's own `.env`, else from the install's. */
  variable(name: string): string | undefined;
  /** Sends Markdown to this place. Pass people's text through `escapeMarkdown`. */
  post(markdown: string): void;
  /** Asks the client's approvers. `name` is one of this extension's `cards`, which is given `data` with the decision. */
  postCard(name: string, card: { title: string; body: string; data?: unknown }): void;
  /** Runs one of this extension's `jobs` at that time, also after a restart. */
  schedule(name: string, at: Date | number, data?: unknown): void;
}

export interface ExtensionTool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The default, `ask`, waits for an approver's button before each call. */
  policy?: 'auto' | 'ask';
  /** After a crash, `reads` and `repeatable` run again. The default, `once`, needs a fresh approval. */
  effect?: 'reads' | 'repeatable' | 'once';
  /** Offer it also where the client's own people read. */
  guests?: boolean;
  /** The model finds it with `find_tool`, so it adds nothing to each request. */
  deferred?: boolean;
  /** The result never holds text from a file, page or service. Otherwise it is marked as outside text. */
  trusted?: boolean;
  /** Returns the result for the model. Throw a `UserError` to tell it what was wrong. */
  run(input: Input, context: ExtensionContext & { person: Person; signal: AbortSignal }): Awaitable<string>;
}

export interface ExtensionCommand {
  /** Lower-case letters, as typed after `!` or `/`. */
  name: string;
  /** One line for `!help`. */
  description: string | Record<Language, string>;
  /** One word for each argument, such as `ID [TEXT…]`. Left out, it takes none. */
  usage?: string;
  /** The client's own people may use it too. */
  guests?: boolean;
  /** Returns the reply, in Markdown. If it is async, it runs again after a crash. */
  run(args: string, context: ExtensionContext & { person: Person }): Awaitable<string | undefined>;
}

export interface ExtensionCard<Data = Json> {
  /** Stored in each open card, so it must not change. */
  name: string;
  /** The buttons. The default is Approve and Reject. */
  labels?: { accept: string; decline: string };
  /** Runs at most once. If it returns a string, the person who pressed gets that as a reply. */
  onAccept(data: Data, context: ExtensionContext & { person: Person }): Awaitable<unknown>;
  onDecline?(data: Data, context: ExtensionContext & { person: Person }): Awaitable<unknown>;
}

export interface ExtensionJob<Data = Json> {
  /** Stored with each scheduled run, so it must not change. */
  name: string;
  /** It may run twice after a crash. If it throws, it is tried again in ten minutes. It waits while the client is paused. */
  run(data: Data, context: ExtensionContext & { signal: AbortSignal }): unknown;
}

export interface Extension {
  /** Lower-case letters, digits and hyphens. Its storage, cards and jobs are kept under this name. */
  name: string;
  tools?: ExtensionTool[];
  commands?: ExtensionCommand[];
  cards?: ExtensionCard[];
  jobs?: ExtensionJob[];
  platforms?: PlatformDefinition[];
}
