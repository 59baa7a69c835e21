import { FileProblem } from '../../core/chat/file-problem.ts';
import type { Image } from '../../core/model/transcript.ts';
import { kindOf } from './kind.ts';
import { parseInChild } from './subprocess.ts';

/** Rotates and scales an image to fit the models' limits. Throws a `UserError`. */
export async function imageForModel(bytes: Uint8Array, signal?: AbortSignal): Promise<Image> {
  if (kindOf(bytes) !== 'image') throw new FileProblem('imageKind');
  return parseInChild('image', bytes, signal);
}
