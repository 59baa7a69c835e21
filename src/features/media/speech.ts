// Text to speech, by a service, Piper or eSpeak NG.

import type { ToolContext } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import { programNeeds, runForFile, withJob } from './program.ts';
import { callService, type MediaFile, modelFile, modelNeeds, purposeOf, type Setup, serviceNeeds } from './provider.ts';

export function speechNeeds(client: Setup): string | undefined {
  const { speech, piper_model } = client.settings.media;
  if (speech.url) return serviceNeeds(client, 'speech');
  if (piper_model) return modelNeeds(client, 'piper_model') ?? programNeeds('piper');
  const missing = programNeeds('espeak-ng');
  return missing && `${missing} Or set media.speech in steward.yaml.`;
}

function audioExtension(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 4);
  if (start === 'RIFF') return 'wav';
  if (start === 'OggS') return 'ogg';
  return /^(ID3|\xff[\xe0-\xff])/.test(start) ? 'mp3' : undefined;
}

async function synthesizeByService(text: string, context: ToolContext): Promise<MediaFile> {
  const { client, pay, signal } = context;
  const { model = '', voice, usd_per_1000_chars } = client.settings.media.speech;
  const usd = (usd_per_1000_chars * text.length) / 1000;
  const speak = () => callService(client, 'speech', { model, voice, input: text, response_format: 'mp3' }, signal);
  const bytes = await pay(model, usd, purposeOf('speech', context), speak, signal);
  const extension = audioExtension(bytes);
  if (!extension) throw new UserError('The speech service did not answer with audio.');
  return { bytes, extension };
}

export function synthesize(text: string, context: ToolContext): Promise<MediaFile> {
  const { client, signal } = context;
  if (client.settings.media.speech.url) return synthesizeByService(text, context);
  return withJob(client.clock, signal, async (job) => {
    const [wav, limits] = ['speech.wav', { minutes: 5, input: text }];
    // eSpeak's default Mandarin voice reads Chinese characters as English words and digits.
    const voice = /\p{sc=Han}/u.test(text) ? 'cmn-latn-pinyin' : 'en';
    const model = modelFile(client, 'piper_model');
    const bytes = client.settings.media.piper_model
      ? await runForFile(wav, job, 'piper', ['-m', model, '-f', wav], { ...limits, read: [model, `${model}.json`] })
      : await runForFile(wav, job, 'espeak-ng', ['-b', '1', '-v', voice, '-w', wav, '--stdin'], limits);
    if (programNeeds('ffmpeg')) return { bytes, extension: 'wav' };
    const encode = ['-nostdin', '-v', 'error', '-protocol_whitelist', 'file', '-f', 'wav', '-i', wav, 'speech.mp3'];
    return { bytes: await runForFile('speech.mp3', job, 'ffmpeg', encode, { minutes: 2 }), extension: 'mp3' };
  });
}
