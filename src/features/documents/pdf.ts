import { PDFiumLibrary } from '@hyzyla/pdfium';
import { FileProblem } from '../../core/chat/file-problem.ts';
import { messageOf } from '../../core/util/errors.ts';

// Some fonts map common characters to look-alike CJK radicals or ligatures, which a search would miss.
const LOOKALIKES = /[\u2f00-\u2fd5\ufb00-\ufb06]/g;

const cleanText = (text: string): string =>
  text
    .replace(/\r\n?/g, '\n')
    // PDFium's mark for a hyphen at the end of a line.
    .replaceAll('\ufffe', '-')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .replace(LOOKALIKES, (character) => character.normalize('NFKC'))
    .trim();

export async function readPdf(bytes: Buffer): Promise<string> {
  const library = await PDFiumLibrary.init();
  const document = await library.loadDocument(bytes).catch((error: unknown) => {
    throw new FileProblem(/password|security/i.test(messageOf(error)) ? 'password' : 'damaged');
  });
  const pages = Array.from(document.pages(), (page) => cleanText(page.getText()));
  if (!pages.some(Boolean)) throw new FileProblem('scan');
  return pages
    .map((text, index) => `## Page ${index + 1}\n${text || '[No text on this page. It may be a scan or a picture.]'}`)
    .join('\n\n');
}
