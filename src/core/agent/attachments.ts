// The files that came with messages, as the model is told of them. A feature reads them, in `readAttachment`.
import type { Image } from '../model/transcript.ts';

/** Of one step. */
export const MAX_FILES = 20;

export interface Attachment {
  name: string;
  /** As the file tools name it. */
  path?: string;
  text?: string;
  /** How to get what `text` leaves out. */
  rest?: string;
  /** All the words of a recording. */
  speech?: string;
  image?: Image;
  /** Why it was not read, in words for the people here. */
  failure?: string;
  /** The cause, where the client's own people were given none. */
  forTeam?: string;
}

/** One step's files, by the platform's id. */
export type Attachments = ReadonlyMap<string, Attachment>;

/** What the model is told of a file. Its name is outside text as much as its content. */
export function describeFile({ name, path, text, rest, speech, image, failure }: Attachment): string {
  const heading = `${path ? `saved as ${path}` : name}${speech ? ', transcribed' : ''}${image ? ', shown as an image' : ''}`;
  const body = failure ? [`[Not read, and the person has been told: ${failure}]`] : [text?.trimEnd(), rest];
  return [heading, ...body].filter(Boolean).join('\n');
}
