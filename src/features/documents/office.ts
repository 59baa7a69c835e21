import { FileProblem } from '../../core/chat/file-problem.ts';
import { readDocx } from './docx.ts';
import { openParts, targetOf } from './parts.ts';
import { readPptx } from './pptx.ts';
import { readXlsx } from './xlsx.ts';

const READERS = new Map([
  ['document', readDocx],
  ['workbook', readXlsx],
  ['presentation', readPptx],
]);

export async function readOffice(bytes: Buffer): Promise<string> {
  const parts = await openParts(bytes);
  const main = targetOf(await parts.links(''), 'officeDocument');
  if (!main?.endsWith('.xml')) throw new FileProblem('unknown');
  const root = await parts.xml(main);
  const read = READERS.get(root.name);
  if (!read) throw new FileProblem(root.name ? 'unknown' : 'damaged');
  const text = await read(parts, root, await parts.links(main));
  if (!text.trim()) throw new FileProblem('noText');
  return text;
}
