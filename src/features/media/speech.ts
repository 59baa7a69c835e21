// Text to speech, by a service, Piper or eSpeak NG.

import type { ToolContext } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { lacksProgram, produce, withJob } from './program.ts';
import { callService, lacksModel, lacksService, type Made, modelFile, purposeOf, type Setup } from './provider.ts';

export function lacksSpeech(client: Setup): string | undefined {
  const { speech, piper_model } = client.settings.media;
  if (speech.url) return lacksService(client, 'speech');
  if (piper_model) return lacksModel(client, 'piper_model') ?? lacksProgram('piper');
  const lacking = lacksProgram('espeak-ng');
  return lacking && `${lacking} Or set media.speech in steward.yaml.`;
}

function audioExtension(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 4);
  if (start === 'RIFF') return 'wav';
  if (start === 'OggS') return 'ogg';
  return /^(ID3|\xff[\xe0-\xff])/.test(start) ? 'mp3' : undefined;
}

async function askService(text: string, context: ToolContext): Promise<Made> {
  const { client, pay, signal } = context;
  const { model = '', voice, usd_per_1000_chars } = client.settings.media.speech;
  const bytes = await pay(
    model,
    (usd_per_1000_chars * text.length) / 1000,
    purposeOf('speech', context),
    () => callService(client, 'speech', { model, voice, input: text, response_format: 'mp3' }, signal),
    signal,
  );
  const extension = audioExtension(bytes);
  if (!extension) throw new UserError('The speech service did not answer with audio.');
  return { bytes, extension };
}

export function synthesize(text: string, context: ToolContext): Promise<Made> {
  const { client, signal } = context;
  if (client.settings.media.speech.url) return askService(text, context);
  return withJob(client.clock, signal, async (job) => {
    const [wav, limits] = ['speech.wav', { minutes: 5, input: text }];
    // eSpeak's default Mandarin voice reads Chinese characters as English words and digits.
    const voice = /\p{sc=Han}/u.test(text) ? 'cmn-latn-pinyin' : 'en';
    const model = modelFile(client, 'piper_model');
    const bytes = client.settings.media.piper_model
      ? await produce(wav, job, 'piper', ['-m', model, '-f', wav], { ...limits, read: [model, `${model}.json`] })
      : await produce(wav, job, 'espeak-ng', ['-b', '1', '-v', voice, '-w', wav, '--stdin'], limits);
    if (lacksProgram('ffmpeg')) return { bytes, extension: 'wav' };
    const encode = ['-nostdin', '-v', 'error', '-protocol_whitelist', 'file', '-f', 'wav', '-i', wav, 'speech.mp3'];
    return { bytes: await produce('speech.mp3', job, 'ffmpeg', encode, { minutes: 2 }), extension: 'mp3' };
  });
}
