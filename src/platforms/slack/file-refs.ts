// What a message says of its files, as references that the downloader can fetch.
import type { FileRef } from '../../core/chat/events.ts';
import type { SlackFile } from './payloads.ts';

const isCanvas = ({ filetype, mimetype }: SlackFile) =>
  filetype === 'quip' || filetype === 'canvas' || mimetype === 'application/vnd.slack-docs';

export function refOf(file: SlackFile): FileRef {
  const id = file.id ?? '';
  const title = file.title || file.name || id;
  // A canvas is served as a web page and a list as CSV. Neither has the size that Slack gives for it.
  if (isCanvas(file)) return { id, name: `${title}.html`, url: file.url_private ?? file.url_private_download };
  if (file.list_csv_download_url) return { id, name: `${title}.csv`, url: file.list_csv_download_url };
  return {
    id,
    name: file.name ?? title,
    url: file.url_private_download ?? file.url_private,
    size: file.size,
    ...(file.subtype === 'slack_audio' && { voice: true }),
  };
}

/** A note for the model, if the file is listed but cannot be downloaded. */
export function whyUnavailable({ mode, file_access: access = '' }: SlackFile): string | undefined {
  if (mode === 'tombstone' || access === 'file_not_found') return '[A file that has been deleted]';
  if (mode === 'hidden_by_limit') return "[A file that Slack hides because of the workspace's plan]";
  return /^(?:access_denied|not_visible)$/.test(access) ? '[A file that Slack does not let the bot see]' : undefined;
}
