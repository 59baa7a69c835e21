import type { Client } from '../../core/clients/client.ts';
import type { MemoryProviderSettings } from '../../core/config/settings.ts';
import type { ProviderMessages } from '../../core/messages/providers.ts';
import { codeOf, messageOf, proxyErrorIn, UserError } from '../../core/util/errors.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { TimeoutError } from '../../core/util/timeout.ts';

export interface Batch {
  /** The history rows that it came from, as `first-last`. */
  source: string;
  texts: string[];
}

export interface RawHit {
  text: string;
  /** The space that the provider says it is from. A hit that does not name the one asked for is dropped. */
  space: unknown;
  source?: unknown;
}

/** A space is one audience of one client in one install. */
export interface MemoryProvider {
  add(space: string, batch: Batch): Promise<void>;
  search(space: string, query: string, limit: number): Promise<RawHit[]>;
  /** Deletes the space with all that was derived from it. One that does not exist is no error. */
  erase(space: string): Promise<void>;
  /** Checks the address and the key, and stores nothing. */
  check(): Promise<void>;
}

export type Owner = Pick<Client, 'id' | 'folder' | 'settings' | 'variable'>;

/** Returns a provider for one operation, which `signal` aborts. */
export type Connect = (owner: Owner, settings: MemoryProviderSettings, signal: AbortSignal) => Promise<MemoryProvider>;

/** What an SDK adapter needs to connect. */
export interface SdkOptions {
  url: string;
  key: string | undefined;
  embedding?: string;
  signal: AbortSignal;
}

const NAMES = { mem0: 'Mem0', honcho: 'Honcho', letta: 'Letta', mcp: 'MCP' };
export const nameOf = ({ kind }: MemoryProviderSettings): string => NAMES[kind];

/** A provider did not delete all that it holds for a client. */
export class NotErased extends UserError {}

/** Each SDK has its own place for the HTTP status. */
export function statusOf(error: unknown): number | undefined {
  const { status, errorCode } = Object(error) as { status?: unknown; errorCode?: unknown };
  return Number(status ?? /^HTTP_(\d+)$/.exec(String(errorCode))?.[1]) || undefined;
}

export function ignoreNotFound(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

/** Leaves out the server's own message, which may quote what was sent: `/forget` cannot erase logs. */
export function explainError(error: unknown, messages: ProviderMessages): string {
  if (error instanceof UserError) return error.message;
  const proxyError = proxyErrorIn(error);
  if (proxyError) return `${proxyError.message}.`;
  if (error instanceof TimeoutError) return messages.silent;
  const status = statusOf(error);
  if (status) return status === 401 || status === 403 ? messages.refusedKey : `HTTP ${status}.`;
  const cause = error instanceof Error ? codeOf(error.cause) : undefined;
  return `${cause ?? clip(oneLine(redact(messageOf(error))), 120).replace(/\.$/, '')}.`;
}
