import { FileProblem } from '../../base/file-problem.ts';
import type { Image } from '../../base/transcript.ts';
import { apart } from './apart.ts';
import { kindOf } from './kind.ts';

/** The picture upright and within the models' limits, whatever its name says. Fails with a `UserError`. */
export async function imageForModel(bytes: Uint8Array, signal?: AbortSignal): Promise<Image> {
  if (kindOf(bytes) !== 'image') throw new FileProblem('imageKind');
  return apart('image', bytes, signal);
}
