import { FileProblem } from '../../core/chat/file-problem.ts';
import type { Image } from '../../core/model/transcript.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { kindOf } from './kind.ts';
import { parseInChild } from './subprocess.ts';

/** The text of a PDF, DOCX, XLSX, PPTX, CSV or plain text file. Fails with a `UserError` that says why and what to do. */
export async function readDocument(bytes: Uint8Array, name: string, signal?: AbortSignal): Promise<string> {
  if (!bytes.length) throw new FileProblem('empty');
  const kind = kindOf(bytes);
  if (kind === 'pdf') return parseInChild('pdf', bytes, signal);
  if (kind === 'zip') return parseInChild('office', bytes, signal);
  if (kind === 'compound') {
    // Office wraps a new file that has a password in the old container.
    const locked = Buffer.from(bytes).includes('EncryptedPackage', 0, 'utf16le');
    throw new FileProblem(locked ? 'password' : 'oldOffice');
  }
  if (kind !== 'other') throw new FileProblem('unknown');
  if (/\.(csv|tsv|tab|xlsx?)$/i.test(name)) return parseInChild('table', bytes, signal);
  const text = decodeText(bytes);
  if (text.includes('\0')) throw new FileProblem(/\.(pdf|docx|pptx)$/i.test(name) ? 'damaged' : 'unknown');
  return text;
}

/** Rotates and scales an image to fit the models' limits. Throws a `UserError`. */
export async function imageForModel(bytes: Uint8Array, signal?: AbortSignal): Promise<Image> {
  if (kindOf(bytes) !== 'image') throw new FileProblem('imageKind');
  return parseInChild('image', bytes, signal);
}
