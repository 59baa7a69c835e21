import path from 'node:path';
import { codeOf, messageOf, UserError } from '../util/errors.ts';
import { fileStamp, readText } from '../util/files.ts';
import type { ParsedFile } from './schema.ts';
import type { SettingsProblem } from './settings.ts';

/** Stores the last valid text of each file across restarts. */
export interface LastGood {
  get(file: string): string | undefined;
  set(file: string, text: string | undefined): void;
}

const MAX_MB = 1;

type Parse = (file: string, text: string) => ParsedFile;

/** A configuration file and its last good version. An absent file is an empty one. */
export class TrackedFile {
  good: ParsedFile | undefined;
  problems: SettingsProblem[] = [];
  readonly #path: string;
  #stamp: string | undefined;
  #text: string | undefined;

  /** `file` is relative to the home. */
  constructor(
    home: string,
    readonly file: string,
    private readonly parse: Parse,
    private readonly lastGood?: LastGood,
  ) {
    this.#path = path.join(home, file);
  }

  /** Returns whether anything changed. `reread` also catches an edit too quick to change the file's stamp. */
  refresh(reread: boolean): boolean {
    let stamp: string;
    let text: string;
    try {
      stamp = fileStamp(this.#path);
      if (stamp === this.#stamp && !reread) return false;
      text = readText(this.#path, MAX_MB) ?? '';
    } catch (error) {
      return this.#unreadable(error);
    }
    const changed = text !== this.#text;
    if (changed) this.#load(text);
    this.#stamp = stamp;
    this.#text = text;
    return changed;
  }

  #load(text: string): void {
    const parsed = this.parse(this.file, text);
    this.problems = parsed.problems;
    if (parsed.problems.length) this.#fallBack();
    else {
      this.good = parsed;
      // An absent file is not recorded, or a broken first version would fall back to empty settings.
      const kept = text || undefined;
      if (this.lastGood?.get(this.file) !== kept) this.lastGood?.set(this.file, kept);
    }
  }

  #unreadable(error: unknown): boolean {
    const message =
      error instanceof UserError
        ? error.message
        : `The file cannot be read (${codeOf(error) ?? messageOf(error)}). Make it a plain file that Steward's user may read.`;
    if (this.problems[0]?.message === message) return false;
    this.problems = [{ file: this.file, line: 1, message }];
    this.#stamp = undefined;
    this.#text = undefined;
    this.#fallBack();
    return true;
  }

  #fallBack(): void {
    const text = this.good ? undefined : this.lastGood?.get(this.file);
    const parsed = text === undefined ? undefined : this.parse(this.file, text);
    if (parsed && !parsed.problems.length) this.good = parsed;
  }
}
