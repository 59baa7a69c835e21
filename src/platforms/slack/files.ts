import type { FileRef } from '../../core/chat/events.ts';
import { FileProblem } from '../../core/chat/file-problem.ts';
import type { Clock } from '../../core/util/clock.ts';
import { MB } from '../../core/util/files.ts';
import { fetchFile } from '../download.ts';
import type { SlackApi, SlackOptions } from './api.ts';
import { refOf } from './content.ts';
import { toSlackFailure } from './failure.ts';
import { SlackFile } from './payloads.ts';

const MAX_MB = 50;
const MAX_REDIRECTS = 3;
const FILE_ORIGIN = /^https:\/\/files(-origin)?\.slack(-gov)?\.com$/;

/** In Slack Connect an event gives only a file's id. */
async function fetchFileRef(api: SlackApi, id: string): Promise<FileRef> {
  try {
    return refOf(SlackFile.parse((await api.call((client) => client.files.info({ file: id }))).file));
  } catch (error) {
    const { code, isPermanent } = toSlackFailure(error);
    throw new FileProblem(code === 'missing_scope' ? 'scope' : isPermanent ? 'gone' : 'unreachable');
  }
}

export function slackDownloader(api: SlackApi, { botToken, apiUrl }: SlackOptions, clock: Clock) {
  // An external file's URL is chosen by its author, so the token is sent only to Slack's own hosts.
  const mayHaveToken = ({ origin }: URL) => FILE_ORIGIN.test(origin) || (apiUrl && origin === new URL(apiUrl).origin);

  return async (given: FileRef, signal: AbortSignal): Promise<{ name: string; bytes: Buffer }> => {
    const { name, size, url: address = '' } = given.url ? given : await fetchFileRef(api, given.id);
    if (!URL.canParse(address)) throw new FileProblem('gone');
    let url = new URL(address);
    if (!mayHaveToken(url)) throw new FileProblem('elsewhere');
    if (size && size > MAX_MB * MB) throw new FileProblem({ limitMb: MAX_MB });
    for (let redirects = 0; redirects <= MAX_REDIRECTS && mayHaveToken(url); redirects++) {
      const request = { url, headers: { authorization: `Bearer ${botToken}` }, limitMb: MAX_MB };
      const { status, headers, bytes } = await fetchFile(request, clock, signal);
      const next = status >= 300 && status < 400 && headers.get('location');
      if (next) {
        url = new URL(next, url);
        continue;
      }
      if (status === 401 || status === 403) break;
      if (status !== 200) throw new FileProblem(status === 404 || status === 410 ? 'gone' : 'unreachable');
      const looksRight = size === undefined ? /\.html?$/i.test(name) : size === bytes.length;
      if (looksRight || !headers.get('content-type')?.startsWith('text/html')) return { name, bytes };
      break;
    }
    // Without the scope, Slack gives its login page, or a redirect to it.
    throw new FileProblem('scope');
  };
}
