// A small file that lists the work in flight, for the next start to read if this process dies. It is never synced: the
// kernel keeps what a killed process wrote, and after a power cut no work is to blame.
import fs from 'node:fs';
import path from 'node:path';

/** Backups leave this folder out. */
const FILE = '.cache/in-flight';
/** Every line has this length, so that one can be rewritten in place. The first is the header. */
const LINE = 48;
const RECORD = /^([0-9a-f]{16}) (\d) ([a-z]+) (\d+) *$/;
/** Offsets in the header. A flag is `1` when set. */
export const HUNG_FLAG = 0;
const CRASHED_FLAG = 1;
const EXECUTING_LINE = 2;

/** `waiting` is a suspect that has not been replayed yet. The others are in flight. */
const STATES = ['waiting', 'traced', 'untraced'] as const;

export interface JournalRecord {
  /** A hash, so that the file names no client. */
  id: string;
  blame: number;
  state: (typeof STATES)[number];
  /** When it last started. */
  at: number;
}

/** What the journal says about the previous process. */
export interface LastRun {
  records: JournalRecord[];
  /** The process hung, or threw an uncaught error. */
  faulted: boolean;
  /** The work whose code was executing. */
  executing: JournalRecord | undefined;
}

export class CrashJournal {
  readonly file: string;
  readonly #lines = new Map<string, number>();
  readonly #freeLines: number[] = [];
  #fd: number | undefined;

  constructor(home: string) {
    this.file = path.join(home, FILE);
  }

  /** Reads the file, and starts it afresh. */
  open(): LastRun {
    fs.mkdirSync(path.dirname(this.file), { recursive: true });
    this.#fd = fs.openSync(this.file, fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
    const text = fs.readFileSync(this.#fd, 'latin1');
    const lines = Array.from({ length: Math.ceil(text.length / LINE) }, (_, index) => {
      const [, id, blame, written, at] = RECORD.exec(text.slice(index * LINE, (index + 1) * LINE - 1)) ?? [];
      const state = STATES.find((one) => one === written);
      return id && state ? { id, blame: Number(blame), state, at: Number(at) } : undefined;
    });
    fs.ftruncateSync(this.#fd);
    this.#writeLine(0, '00');
    return {
      records: lines.filter((record) => record !== undefined),
      faulted: text[HUNG_FLAG] === '1' || text[CRASHED_FLAG] === '1',
      executing: lines[Number(text.slice(EXECUTING_LINE, LINE))],
    };
  }

  put({ id, blame, state, at }: JournalRecord): void {
    const line = this.#lines.get(id) ?? this.#freeLines.pop() ?? this.#lines.size + 1;
    this.#lines.set(id, line);
    this.#writeLine(line, `${id} ${blame} ${state} ${Math.round(at)}`);
  }

  remove(id: string): void {
    const line = this.#lines.get(id);
    if (line === undefined) return;
    this.#lines.delete(id);
    this.#freeLines.push(line);
    this.#writeLine(line, '');
  }

  setExecuting(id: string | undefined): void {
    this.#write(EXECUTING_LINE, String(this.#lines.get(id ?? '') ?? 0).padEnd(8));
  }

  setCrashed(): void {
    this.#write(CRASHED_FLAG, '1');
  }

  close(): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
    this.#fd = undefined;
  }

  #writeLine(line: number, text: string): void {
    this.#write(line * LINE, `${text.padEnd(LINE - 1)}\n`);
  }

  #write(offset: number, text: string): void {
    try {
      if (this.#fd !== undefined) fs.writeSync(this.#fd, text, offset);
    } catch {
      // A full disk is reported elsewhere, and must not fail the work that is being recorded.
    }
  }
}
