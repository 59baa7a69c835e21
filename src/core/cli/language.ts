import path from 'node:path';
import type { Language } from '../messages/language.ts';
import { readText } from '../util/files.ts';

const CHINESE = /^(?:[^#\n]*[{,])?[^\S\n]*["']?language["']?\s*[:：]\s*["']?zh/im;

/** Reads `language` without parsing the YAML, so that the error about a broken file is in the right language. */
export function languageOf(home: string): Language {
  try {
    return CHINESE.test(readText(path.join(home, 'steward.yaml'), 1) ?? '') ? 'zh' : 'en';
  } catch {
    // Whichever command needs the file will say why it cannot be read.
    return 'en';
  }
}
