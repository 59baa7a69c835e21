// Fetches YouTube captions with yt-dlp. Only the video id from the model's input is passed to the program.

import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { proxyVariables } from '../../core/network/proxies.ts';
import { programFiles } from '../../core/subprocess/host-paths.ts';
import type { ToolContext } from '../../core/tools/tool.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { UserError } from '../../core/util/errors.ts';
import { oneLine, parseJson } from '../../core/util/text.ts';
import { runProgram, withJob } from './program.ts';
import { readSubtitles, timestamped } from './subtitles.ts';

export interface Site {
  urlOf(id: string): string;
  /** The only extractors that yt-dlp may use. */
  extractors: string;
}

export const YOUTUBE: Site = { urlOf: (id) => `https://www.youtube.com/watch?v=${id}`, extractors: 'youtube' };

const ID = /^[\w-]{11}$/;
const HOST = /^(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com$/;

export function videoId(written: string): string {
  // Slack wraps a link as <url|label>.
  const text = written.trim().replace(/^<([^|>]*)(?:[|>].*)?>$/, '$1');
  if (ID.test(text)) return text;
  const whole = /^https?:\/\//i.test(text) ? text : `https://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  const isShort = url?.hostname === 'youtu.be';
  if (!url || !(isShort || HOST.test(url.hostname))) throw new UserError('That is not a YouTube link.');
  const [, first = '', second] = url.pathname.split('/');
  const id = isShort ? first : /^(shorts|live|embed|v)$/.test(first) ? second : url.searchParams.get('v');
  if (id && ID.test(id) && id !== 'videoseries') return id;
  throw new UserError('That link names no single video. Playlists and channels cannot be read.');
}

const tracks = z.record(z.string(), z.array(z.looseObject({ ext: z.string().nullish() }))).nullish();
const videoInfo = z.object({
  title: z.string().nullish(),
  channel: z.string().nullish(),
  uploader: z.string().nullish(),
  language: z.string().nullish(),
  subtitles: tracks,
  automatic_captions: tracks,
});

const baseOf = (code: string): string => code.toLowerCase().replace(/[-_].*/, '');
const isTraditional = (code: string): boolean => /^zh[-_](hant|tw|hk|mo)\b/i.test(code);

function languageScore(code: string, wanted: string): number {
  if (baseOf(code) !== baseOf(wanted)) return 0;
  if (code.toLowerCase() === wanted.toLowerCase().replaceAll('_', '-')) return 3;
  return isTraditional(code) === isTraditional(wanted) ? 2 : 1;
}

/** Machine translations are left out: YouTube often refuses them, and the model translates better. */
export function chooseTrack(video: z.infer<typeof videoInfo>, wanted: string | undefined, ownLanguage: string) {
  const listed = (automatic: boolean) =>
    Object.entries((automatic ? video.automatic_captions : video.subtitles) ?? {}).flatMap(([code, formats]) => {
      const format = formats.find(({ ext }) => ext === 'vtt') ?? formats.find(({ ext }) => ext === 'srt');
      const isTranslation = automatic && /[?&]tlang=/.test(String(format?.url));
      return format && !isTranslation ? [{ language: code.replace(/-orig$/, ''), automatic, format }] : [];
    });
  const [written, generated] = [listed(false), listed(true)];
  const all = [...written, ...generated];
  const best = (among: typeof all, code: string) =>
    among
      .filter(({ language }) => languageScore(language, code))
      .sort((a, b) => languageScore(b.language, code) - languageScore(a.language, code))[0];
  const [track = all[0]] = [wanted, video.language ?? generated[0]?.language, ownLanguage, 'en'].flatMap(
    (code) => (code && (best(written, code) ?? best(generated, code))) || [],
  );
  return track && { ...track, available: [...new Set(all.map(({ language }) => language))] };
}

// These errors are not marked as outside text, so they must not quote the site.
const ERROR_MESSAGES: [RegExp, string][] = [
  [
    /not a bot|HTTP Error (403|429)|captcha|rate.limit|IP is likely|try again later|subtitles.*PO Token/i,
    'YouTube blocked this server. Ask for the transcript as text or a file. An operator can update yt-dlp or set YOUTUBE_PROXY.',
  ],
  [/private video|members|confirm your age|age.restricted/i, 'That video is private or needs a signed-in account.'],
  [/in your country|geo.?restrict/i, "That video is not available in this server's country."],
  [/live event|premieres in/i, 'That video has not been broadcast yet.'],
  [
    /video (is )?unavailable|been removed|no longer available|HTTP Error 404/i,
    'That video does not exist or was removed.',
  ],
  [/no such option/i, 'This yt-dlp is too old. An operator must update it.'],
  [
    /ProxyError|to proxy|Tunnel connection/i,
    'YouTube could not be reached through the proxy in YOUTUBE_PROXY or HTTPS_PROXY.',
  ],
  [/TransportError|timed out/i, 'YouTube could not be reached from this server.'],
];

const OPTIONS = [
  ...['--ignore-config', '--no-plugin-dirs', '--no-cache-dir', '--no-playlist', '--skip-download'],
  ...['--ignore-no-formats-error', '--no-check-formats', '--socket-timeout', '20', '--retries', '1'],
  // YouTube's pages need a JavaScript runtime, and yt-dlp looks only for Deno unless told.
  ...['--js-runtimes', `node:${process.execPath}`],
];

export function readVideo(site: Site, id: string, wanted: string | undefined, { client, signal, log }: ToolContext) {
  return withJob(client.clock, signal, async (job) => {
    const proxy = client.variable('YOUTUBE_PROXY');
    const run = (args: string[], input?: string) =>
      runProgram(job, 'yt-dlp', [...OPTIONS, '--use-extractors', site.extractors, ...args], {
        minutes: 2,
        input,
        read: programFiles(process.execPath),
        network: true,
        variables: proxy ? { all_proxy: proxy } : proxyVariables(),
      });
    const failure = (errors: string, otherwise = 'yt-dlp could not read that video. It may need an update.') => {
      if (errors) log.warn({ errors }, 'yt-dlp gave no captions');
      return new UserError(ERROR_MESSAGES.find(([pattern]) => pattern.test(errors))?.[1] ?? otherwise);
    };

    const url = site.urlOf(id);
    const listing = await run(['--dump-single-json', '--', url]);
    const { data: video } = videoInfo.safeParse(parseJson(listing.output));
    if (!listing.ok || !video) throw failure(listing.errors);
    const track = chooseTrack(video, wanted, client.settings.language);
    // With no formats asked for, yt-dlp reports a block as a mere warning.
    if (!track) throw failure(listing.errors, 'That video has no captions. Ask for its transcript or its audio file.');

    const only = { id: 'video', title: 'video', extractor: 'none', subtitles: { chosen: [track.format] } };
    const download = await run(
      // Without --ignore-errors, a refused download ends with no reason given.
      ['--ignore-errors', '--load-info-json', '-', '--write-subs', '--sub-langs', 'chosen', '-o', 'video.%(ext)s'],
      JSON.stringify(only),
    );
    const file = path.join(job.folder, `video.chosen.${track.format.ext}`);
    if (!download.ok || !fs.existsSync(file)) throw failure(download.errors);
    const cues = readSubtitles(decodeText(await fs.promises.readFile(file)));
    if (!cues.length) throw new UserError('YouTube gave empty captions for that video.');

    const missed = wanted && !languageScore(track.language, wanted) ? ` There are none in ${wanted}.` : '';
    const kind = track.automatic ? 'automatic, so names and figures may be misheard' : 'hand-made';
    return [
      `Title: ${oneLine(video.title ?? 'unknown')}`,
      `Channel: ${oneLine(video.channel ?? video.uploader ?? 'unknown')}`,
      `URL: ${url}`,
      `Captions: ${track.language}, ${kind}.${missed} Available: ${track.available.join(', ')}`,
      '',
      timestamped(cues),
    ].join('\n');
  });
}
