// `npm run test:whisper`: real speech through ffmpeg, whisper.cpp and the real openai/whisper-tiny.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { transcribeFile } from '../../../src/features/media/transcribe.ts';
import { ffmpeg, mediaBench } from '../../support/media.ts';
import { scratch } from '../../support/scratch.ts';
import { convertModel, MODEL_FILES } from '../../support/whisper-model.ts';

const SENTENCE = 'Please send the report to the client tomorrow morning.';

async function tinyModel() {
  const folder = scratch();
  for (const name of MODEL_FILES) {
    const hub = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
    const response = await fetch(`${hub}/openai/whisper-tiny/resolve/main/${name}`);
    assert.equal(response.status, 200, name);
    folder.write(name, Buffer.from(await response.arrayBuffer()));
  }
  convertModel(folder.dir, folder.path('tiny.bin'));
  return folder.path('tiny.bin');
}

const { PIPER_MODEL } = process.env;
const media = { whisper_model: await tinyModel(), piper_model: PIPER_MODEL };
const { call, context, workspace } = mediaBench({ media });

test('Whisper hears an Ogg Opus voice note', async () => {
  const [wav, note] = [workspace.path('said.wav'), workspace.path('note.ogg')];
  execFileSync('espeak-ng', ['-s', '140', '-w', wav, SENTENCE]);
  ffmpeg('-i', wav, '-c:a', 'libopus', note);
  assert.match(await transcribeFile(context, note, context.signal), /report to the client tomorrow/i);
});

test('Whisper hears what Piper says', { skip: !PIPER_MODEL && 'PIPER_MODEL names no voice' }, async () => {
  await call('speak', { text: SENTENCE });
  const [name] = fs.readdirSync(workspace.path('media'));
  assert.match(
    (await call('transcribe', { path: `media/${name}` })).text,
    /^\[00:00\] .*report to the client tomorrow/i,
  );
});
