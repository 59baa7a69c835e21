import type { FileRef, MessageEvent } from '../../core/chat/events.ts';
import { FileProblem } from '../../core/chat/file-problem.ts';
import type { Clock } from '../../core/util/clock.ts';
import { MB } from '../../core/util/files.ts';
import { fetchFile } from '../download.ts';
import { hasStatus, type TelegramApi } from './api.ts';

/** The most that Telegram lets a bot download. */
const MAX_MB = 20;
const MAX_ALBUMS = 100;

/** An album arrives as one message a file, and only the one with the caption, first or last, mentions the bot. */
export function albumJoiner(): (event: MessageEvent, album: string) => MessageEvent {
  const albums = new Map<string, { askedBy?: string; earlier: Map<string, FileRef[]> }>();
  return (event, id) => {
    const key = `${event.place.channel} ${event.sender.id} ${id}`;
    const album = albums.get(key) ?? { earlier: new Map<string, FileRef[]>() };
    albums.set(key, album);
    for (const old of [...albums.keys()].slice(0, -MAX_ALBUMS)) albums.delete(old);
    if (event.addressee === 'bot') album.askedBy ??= event.key;
    if (!album.askedBy) album.earlier.set(event.key, event.files ?? []);
    if (album.askedBy !== event.key) return album.askedBy ? { ...event, addressee: 'bot' } : event;
    return { ...event, files: [...album.earlier.values(), event.files ?? []].flat() };
  };
}

export function telegramDownloader(api: TelegramApi, clock: Clock) {
  const tooLarge = () => new FileProblem({ limitMb: MAX_MB });

  return async ({ id, name, size = 0 }: FileRef, signal: AbortSignal): Promise<{ name: string; bytes: Buffer }> => {
    if (size > MAX_MB * MB) throw tooLarge();
    const { file_path } = await api.call('getFile', { file_id: id }).catch((error: unknown) => {
      if (hasStatus(error, 400, /too big/i)) throw tooLarge();
      throw new FileProblem(hasStatus(error, 400) ? 'gone' : 'unreachable');
    });
    if (!file_path) throw new FileProblem('gone');
    const { status, bytes } = await fetchFile({ url: `${api.fileRoot}/${file_path}`, limitMb: MAX_MB }, clock, signal);
    if (status !== 200) throw new FileProblem(status === 404 ? 'gone' : 'unreachable');
    return { name, bytes };
  };
}
