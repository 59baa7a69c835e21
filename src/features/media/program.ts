// Runs media programs such as ffmpeg: sandboxed in a temporary folder, with limits, and without the bot's variables.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { killGroup, spawnConfined } from '../../core/subprocess/confine.ts';
import { programFiles } from '../../core/subprocess/host-paths.ts';
import { type Clock, MINUTE } from '../../core/util/clock.ts';
import { codeOf, OutsideError, UserError } from '../../core/util/errors.ts';
import { findProgram } from '../../core/util/find-program.ts';
import { clip } from '../../core/util/text.ts';
import { deadline } from '../../core/util/timeout.ts';

const INSTALL = {
  ffmpeg: 'apt install ffmpeg',
  'whisper-cli': 'install whisper.cpp: see docs/media.md',
  'yt-dlp': 'pipx install "yt-dlp[default]"',
  'espeak-ng': 'apt install espeak-ng',
  piper: 'pipx install piper-tts',
};
export type Program = keyof typeof INSTALL;

const MAX_OUTPUT = 32 * 2 ** 20;
const MAX_STDERR = 4000;

const installHint = (program: Program): string => `${program} is not on the bot's PATH (${INSTALL[program]}).`;

export const programNeeds = (program: Program): string | undefined =>
  findProgram(program) ? undefined : installHint(program);

export interface Job {
  /** The programs' working folder and HOME. Deleted when the job ends. */
  folder: string;
  clock: Clock;
  signal: AbortSignal;
}

export async function withJob<T>(clock: Clock, signal: AbortSignal, work: (job: Job) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(path.join(tmpdir(), 'steward-media-'));
  try {
    return await work({ folder, clock, signal });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export const stoppedError = (): UserError => new UserError('It was stopped.');

export interface Outcome {
  ok: boolean;
  output: Buffer;
  /** The end of the program's stderr. */
  errors: string;
}

interface Options {
  minutes: number;
  input?: string;
  variables?: NodeJS.ProcessEnv;
  /** Files outside the job's folder that the program may read. */
  read?: string[];
  network?: boolean;
}

const lastLine = (text: string): string => clip(text.trim().split('\n').at(-1) || 'no reason given', 300);

export function runProgram(
  { folder, clock, signal }: Job,
  program: Program,
  args: string[],
  { minutes, input, variables, read = [], network }: Options,
): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw stoppedError();
    const file = findProgram(program);
    if (!file) throw new UserError(installHint(program));
    const { PATH, SYSTEMROOT } = process.env;
    const env = { PATH, SYSTEMROOT, HOME: folder, TMPDIR: folder, LANG: 'C.UTF-8', PYTHONUTF8: '1', ...variables };
    const confinement = { read: [...programFiles(file), ...read], write: [folder], network };
    const child = spawnConfined(file, args, confinement, { cwd: folder, env, stdio: ['pipe', 'pipe', 'pipe'] });
    const chunks: Buffer[] = [];
    let [size, errors] = [0, ''];
    let failure: UserError | undefined;
    const end = (why: UserError) => {
      failure ??= why;
      killGroup(child);
    };
    const limit = deadline(clock, minutes * MINUTE, signal);
    limit.signal.addEventListener('abort', () =>
      end(signal.aborted ? stoppedError() : new UserError(`${program} took over ${minutes} minutes.`)),
    );
    child.stdout?.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_OUTPUT) end(new UserError(`${program} gave too much output.`));
      else chunks.push(chunk);
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      errors = (errors + text).slice(-MAX_STDERR);
    });
    // A broken pipe is ignored, because the exit code reports the failure.
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', (error) => end(new UserError(`${program} could not be started (${codeOf(error)}).`)));
    child.on('close', (code) => {
      limit.cancel();
      if (failure) reject(failure);
      else resolve({ ok: code === 0, output: Buffer.concat(chunks), errors: errors.replaceAll(folder, '.') });
    });
  });
}

/** Runs a program and returns the contents of `file`, which the program must write in the job's folder. */
export async function runForFile(file: string, ...call: Parameters<typeof runProgram>): Promise<Buffer> {
  const [{ folder }, program] = call;
  const { ok, errors } = await runProgram(...call);
  const media = path.join(folder, file);
  if (!ok || !fs.existsSync(media)) throw new OutsideError(`${program} failed: ${lastLine(errors)}`);
  return fs.promises.readFile(media);
}
