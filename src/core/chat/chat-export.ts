// How `steward import` reads the history that a platform lets its users export.

import type { Language } from '../messages/language.ts';
import { UserError } from '../util/errors.ts';
import type { Address } from '../util/ids.ts';

export interface ChatExport {
  /** What the source must be. It completes "Give the path of …". */
  expected(language: Language): string;
  /** The reader throws `WrongSource` if the source is not this kind of export. */
  load(): Promise<(source: ExportSource) => AsyncIterable<ExportEntry>>;
}

export interface ExportSource {
  /** A file or a folder. */
  path: string;
  /** Streams the JSON values at paths such as `$.messages.*`. Throws where the JSON breaks. */
  valuesAt(input: AsyncIterable<Buffer>, paths: string[]): AsyncIterable<JsonValue>;
  /** Reads a written date in the client's zone. A string says why it could not. */
  readTime(written: string): number | string;
}

export interface JsonValue {
  key: string | number | undefined;
  value: unknown;
  depth: number;
}

export interface ExportedRoom {
  kind: 'public' | 'closed' | 'direct';
  name: string;
  address?: Address;
  members?: Address[];
  /** The export holds no other room. */
  alone?: boolean;
}

export type ExportEntry =
  | { kind: 'message'; room: ExportedRoom; id: string; thread: string; at: number; speaker: string; text: string }
  /** Left out, and named in the report. */
  | { kind: 'left'; what: string; why: 'unreadable' | 'unknownFile' | 'badRecord' | 'media'; detail?: string };

export const leftOut = <Why extends string>(what: string, why: Why, detail?: string) =>
  ({ kind: 'left', what, why, detail }) as const;

/** The source is not the named kind of export. The command then says what it expected. */
export class WrongSource extends UserError {}
