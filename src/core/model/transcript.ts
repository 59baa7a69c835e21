// A conversation as any provider's model sees it. These are stored, so their shapes are a file format.

export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
}

export interface TextPart {
  type: 'text';
  text: string;
  /** In a user message only. */
  images?: Image[];
}

export interface CallPart {
  type: 'call';
  id: string;
  name: string;
  input: unknown;
}

export interface ResultPart {
  type: 'result';
  /** The id of the call. */
  id: string;
  text: string;
  failed: boolean;
  images?: Image[];
}

export type Part = TextPart | CallPart | ResultPart;

export interface Message {
  role: 'user' | 'assistant';
  parts: Part[];
  /** The provider's own blocks, thinking included. Replayed unchanged, in place of `parts`. */
  raw?: unknown;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema of an object. */
  schema: Record<string, unknown>;
}
