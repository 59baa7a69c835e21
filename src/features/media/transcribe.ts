// Speech to text. ffmpeg splits a recording into WAV parts, and a service or whisper.cpp transcribes each part.

import fs from 'node:fs';
import path from 'node:path';
import PQueue from 'p-queue';
import { z } from 'zod';
import type { Purpose } from '../../core/budget/meter.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { oneLine, parseJson } from '../../core/util/text.ts';
import { type Job, programNeeds, runForFile, runProgram, stoppedError, withJob } from './program.ts';
import { callService, modelFile, modelNeeds, ServiceError, type Setup, serviceNeeds } from './provider.ts';
import { type Cue, joinText, readSubtitles } from './subtitles.ts';

/** Playlist formats are excluded, so that a file cannot make ffmpeg read other files. */
const FORMATS = 'ogg,mov,matroska,mp3,wav,flac,aac,amr,aiff,caf,asf,avi';
const RATE = 16_000;
/** A part of this length is 19 MB. Services accept up to 25 MB. */
const PART_SECONDS = 600;
const MAX_HOURS = 3;
/** Services refuse shorter audio, which is too short for a word anyway. */
const MIN_SECONDS = 0.2;
/** About -54 dB. Whisper invents words for silence. */
const SILENCE_THRESHOLD = 64;

export function transcriptionNeeds(client: Setup): string | undefined {
  const { transcription, whisper_model } = client.settings.media;
  if (transcription.url) return serviceNeeds(client, 'transcription') ?? programNeeds('ffmpeg');
  if (!whisper_model) return 'To transcribe speech, set media.transcription or media.whisper_model in steward.yaml.';
  return modelNeeds(client, 'whisper_model') ?? programNeeds('whisper-cli') ?? programNeeds('ffmpeg');
}

async function decode(job: Job, file: string): Promise<string[]> {
  const { ok, errors } = await runProgram(
    job,
    'ffmpeg',
    [
      ...['-nostdin', '-v', 'error', '-protocol_whitelist', 'file', '-format_whitelist', FORMATS, '-i', `file:${file}`],
      ...['-map', '0:a:0', '-ac', '1', '-ar', `${RATE}`, '-c:a', 'pcm_s16le', '-map_metadata', '-1'],
      ...['-t', `${MAX_HOURS * 3600 + 2}`, '-f', 'segment', '-segment_time', `${PART_SECONDS}`, '%03d.wav'],
    ],
    { minutes: 10, read: [file] },
  );
  if (!ok && errors.includes('matches no streams')) throw new UserError('That file has no sound.');
  if (!ok) throw new UserError('That file is damaged, or is not a recording such as Ogg, MP3, M4A, WebM, WAV or MP4.');
  const parts = fs.readdirSync(job.folder).filter((name) => name.endsWith('.wav'));
  const bytes = parts.reduce((total, part) => total + fs.statSync(path.join(job.folder, part)).size, 0);
  if (bytes / 2 / RATE > MAX_HOURS * 3600 + 1) {
    throw new UserError(`That recording is longer than ${MAX_HOURS} hours. Split it first.`);
  }
  return parts.sort();
}

function isSilent(samples: Buffer): boolean {
  for (let at = 0; at + 1 < samples.length; at += 2)
    if (Math.abs(samples.readInt16LE(at)) > SILENCE_THRESHOLD) return false;
  return true;
}

const answer = z.object({
  text: z.string(),
  segments: z.array(z.object({ start: z.number(), text: z.string() })).nullish(),
});

async function transcribeByService(
  { client, pay }: ClientContext,
  job: Job,
  wav: Buffer,
  seconds: number,
  purpose: Purpose,
) {
  const { model = '', usd_per_minute } = client.settings.media.transcription;
  const ask = (format: string) => {
    const form = new FormData();
    form.set('model', model);
    form.set('response_format', format);
    form.set('file', new Blob([new Uint8Array(wav)], { type: 'audio/wav' }), 'audio.wav');
    return callService(client, 'transcription', form, job.signal);
  };
  const transcribe = () =>
    ask('verbose_json').catch((error: unknown) => {
      // Some models give no timestamps, and refuse to be asked for them.
      if (error instanceof ServiceError && /response_format|verbose_json/.test(error.message)) return ask('json');
      throw error;
    });
  const bytes = await pay(model, (usd_per_minute * seconds) / 60, purpose, transcribe, job.signal);
  const { data } = answer.safeParse(parseJson(bytes));
  if (!data) throw new UserError('The transcription service did not answer with a transcript.');
  return data.segments?.length ? data.segments : [{ start: 0, text: data.text }];
}

/** One at a time, because each run loads the whole model and uses all CPU cores. */
const whisperQueue = new PQueue({ concurrency: 1 });

async function runWhisper({ client }: ClientContext, job: Job, part: string): Promise<Cue[]> {
  const model = modelFile(client, 'whisper_model');
  const args = ['-m', model, '-l', 'auto', '-np', '-osrt', '-f', part];
  const srt = await whisperQueue
    .add(() => runForFile(`${part}.srt`, job, 'whisper-cli', args, { minutes: 30, read: [model] }), {
      signal: job.signal,
    })
    .catch((error: unknown) => {
      throw job.signal.aborted ? stoppedError() : error;
    });
  return readSubtitles(srt.toString()).filter(({ text }) => text !== '[BLANK_AUDIO]');
}

interface Transcription {
  cues: Cue[];
  /** Set if a later part failed. The parts that were already transcribed and paid for are kept. */
  cutShort?: string;
}

export async function transcribeAudio(
  context: ClientContext,
  file: string,
  signal: AbortSignal,
  purpose: Purpose,
): Promise<Transcription> {
  const missing = transcriptionNeeds(context.client);
  if (missing) throw new UserError(missing);
  return withJob(context.client.clock, signal, async (job) => {
    const cues: Cue[] = [];
    let offset = 0;
    for (const part of await decode(job, file)) {
      const wav = await fs.promises.readFile(path.join(job.folder, part));
      const samples = wav.subarray(wav.indexOf('data') + 8);
      const seconds = samples.length / 2 / RATE;
      try {
        if (seconds >= MIN_SECONDS && !isSilent(samples)) {
          const segments = context.client.settings.media.transcription.url
            ? await transcribeByService(context, job, wav, seconds, purpose)
            : await runWhisper(context, job, part);
          for (const { start, text } of segments)
            if (text.trim()) cues.push({ start: offset + start, text: oneLine(text) });
        }
      } catch (error) {
        if (!cues.length || signal.aborted || !(error instanceof Error)) throw error;
        return { cues, cutShort: `[Only the first ${Math.round(offset / 60)} minutes. ${error.message}]` };
      }
      offset += seconds;
    }
    if (!cues.length) throw new UserError('No speech was heard in that recording.');
    return { cues };
  });
}

/** Returns a voice note's text, without timestamps. Throws a `UserError` or a `CapReached`. */
export async function transcribeFile(
  context: ClientContext,
  realPath: string,
  signal: AbortSignal,
  run?: string,
): Promise<string> {
  const { cues, cutShort } = await transcribeAudio(context, realPath, signal, { purpose: 'transcription', run });
  const transcript = joinText(cues.map(({ text }) => text));
  return cutShort ? `${transcript}\n${cutShort}` : transcript;
}
