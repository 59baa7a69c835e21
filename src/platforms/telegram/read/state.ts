// The files, mentions and unknown types collected while one message is read, and small text helpers.
import type { Chat, Location, PhotoSize, User } from 'grammy/types';
import type { FileRef } from '../../../core/chat/events.ts';

/** What a file is called when Telegram gives no name. An animation comes with a `document` too, and so is first. */
const DEFAULT_NAMES = {
  photo: 'photo.jpg',
  animation: 'animation.mp4',
  document: 'document',
  audio: 'audio.mp3',
  video: 'video.mp4',
  voice: 'voice.ogg',
  video_note: 'video-note.mp4',
};
export type FileKind = keyof typeof DEFAULT_NAMES;
export const FILE_KINDS = Object.keys(DEFAULT_NAMES) as FileKind[];
type Media = { file_id: string; file_name?: string; file_size?: number };

export interface ReadOptions {
  /** Goes into the names of files that have none. */
  id: number;
  /** Mentions of the bot set `mentionsBot` and are removed from the text. */
  bot?: { id: number; username: string };
}

export class ReadState {
  readonly files: FileRef[] = [];
  /** The content types that could not be read, for the log. */
  readonly unknown: string[] = [];
  mentionsBot = false;
  mentionsOthers = false;

  constructor(readonly options: ReadOptions) {}

  addFile(kind: FileKind, found: Media | PhotoSize[], voice = false): FileRef {
    const media: Media | undefined = Array.isArray(found)
      ? found.toSorted((a, b) => b.width * b.height - a.width * a.height)[0]
      : found;
    if (!media) throw new TypeError('a photo has no sizes');
    const number = this.files.length ? `${this.options.id}-${this.files.length + 1}` : this.options.id;
    const name = media.file_name || DEFAULT_NAMES[kind].replace(/\.|$/, `-${number}$&`);
    const file = { id: media.file_id, name, size: media.file_size, ...(voice && { voice }) };
    this.files.push(file);
    return file;
  }

  /** Records an unknown content type, and returns the placeholder that the model sees. */
  unreadable(shape: string): string {
    const name = String(shape).slice(0, 60);
    this.unknown.push(name);
    return `[Telegram content that could not be read: ${name}]`;
  }

  /** Replaces a malformed part with a placeholder, so that the rest of the message is still read. */
  attempt(shape: string, read: () => string | undefined): string {
    try {
      return read() ?? '';
    } catch {
      return this.unreadable(shape);
    }
  }
}

export const joined = (parts: unknown[], separator = '\n'): string => parts.filter(Boolean).join(separator);

export const nameOf = (who: Partial<Pick<User, 'first_name' | 'last_name'> & Pick<Chat, 'title'>>): string =>
  who.title || joined([who.first_name, who.last_name], ' ');

/** Appends the id in the form that tools and commands accept. */
export const withId = (name: string, id?: number): string => (id ? `${name} (telegram:${id})`.trim() : name);

export const isoTime = (seconds: number): string => `${new Date(seconds * 1000).toISOString().slice(0, 16)}Z`;

export const coordinates = ({ latitude, longitude }: Pick<Location, 'latitude' | 'longitude'>): string =>
  `${latitude}, ${longitude}`;
