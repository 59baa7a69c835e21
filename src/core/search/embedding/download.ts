// Downloads a model into `<folder>.partial`, which is renamed once complete. An interrupted download is resumed.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../config/environment.ts';
import { tryLock } from '../../store/lock.ts';
import { type Clock, MINUTE, SECOND, sleep } from '../../util/clock.ts';
import { messageOf, UserError } from '../../util/errors.ts';
import { isPresent, type Model, NEEDED_FILES, OPTIONAL_FILES } from './models.ts';

/** The hub answered 401, 403 or 404, so retrying will not help. */
export class NotOnHub extends UserError {}

interface Context {
  env: Environment;
  clock: Clock;
  signal: AbortSignal;
  report(text: string): void;
}

const MAX_SILENCE = MINUTE;
const MEGABYTE = 1_000_000;

export async function download(model: Model, context: Context): Promise<void> {
  const lockFolder = `${model.folder}.lock`;
  fs.mkdirSync(lockFolder, { recursive: true });
  let lock = tryLock(lockFolder);
  if (!lock) context.report(`Waiting for another process to download ${model.name}`);
  while (!lock) {
    await sleep(context.clock, SECOND, context.signal);
    context.signal.throwIfAborted();
    lock = tryLock(lockFolder);
  }
  try {
    if (isPresent(model)) return;
    const partial = `${model.folder}.partial`;
    for (const name of [...NEEDED_FILES, ...OPTIONAL_FILES]) {
      const file = path.join(partial, name);
      if (fs.existsSync(file)) continue;
      await fetchFile(model, name, file, context).catch((error) => {
        if (error instanceof NotOnHub && OPTIONAL_FILES.includes(name)) return;
        if (error instanceof UserError) throw error;
        const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
        throw new UserError(`Cannot download ${name} of ${model.name}: ${cause}.`);
      });
    }
    fs.rmSync(model.folder, { recursive: true, force: true });
    fs.renameSync(partial, model.folder);
  } finally {
    lock.release();
  }
}

async function fetchFile(model: Model, name: string, file: string, context: Context): Promise<void> {
  const hub = (context.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const url = `${hub}/${model.name}/resolve/main/${name}`;
  const stop = new AbortController();
  const abort = () => stop.abort(context.signal.reason);
  const watch = () => context.clock.after(MAX_SILENCE, () => stop.abort(new Error('the hub stopped answering')));
  context.signal.throwIfAborted();
  context.signal.addEventListener('abort', abort);
  let unwatch = watch();
  const ask = async (options: RequestInit) => {
    const response = await fetch(url, { ...options, signal: stop.signal });
    if ([401, 403, 404].includes(response.status)) {
      throw new NotOnHub(`The hub does not serve ${name} of ${model.name} (HTTP ${response.status}).`);
    }
    if (response.status >= 400) throw new Error(`HTTP ${response.status}`);
    return response;
  };
  let output: fs.promises.FileHandle | undefined;
  try {
    // Before it redirects to storage, the hub gives a large file's SHA-256 as its ETag.
    const head = await ask({ method: 'HEAD', redirect: 'manual' });
    const tag = head.headers.get('x-linked-etag') ?? (head.ok ? head.headers.get('etag') : null);
    const digest = tag?.match(/"([0-9a-f]{64})"/)?.[1];
    const part = `${file}.${digest ?? 'part'}`;
    // Only what can be verified is resumed. Going back a byte keeps the range valid when all of it had arrived.
    const kept = digest ? Math.max(0, (fs.statSync(part, { throwIfNoEntry: false })?.size ?? 0) - 1) : 0;
    const response = await ask({ headers: kept ? { range: `bytes=${kept}-` } : {} });
    let size = response.status === 206 ? kept : 0;
    const total = size + Number(response.headers.get('content-length'));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    output = await fs.promises.open(part, 'a');
    await output.truncate(size);
    let shown = -1;
    for await (const chunk of response.body ?? []) {
      unwatch();
      unwatch = watch();
      await output.appendFile(chunk);
      size += chunk.length;
      const tenths = Math.min(10, Math.floor((10 * size) / total));
      if (name.endsWith('.json') || tenths === shown) continue;
      shown = tenths;
      context.report(`Downloading ${model.name}: ${10 * tenths}% of ${Math.ceil(total / MEGABYTE)} MB`);
    }
    await output.sync();
    if (!(await isIntact(part, name, digest))) {
      fs.rmSync(part);
      throw new Error('it arrived damaged');
    }
    fs.renameSync(part, file);
  } finally {
    unwatch();
    context.signal.removeEventListener('abort', abort);
    stop.abort();
    await output?.close();
  }
}

async function isIntact(file: string, name: string, digest: string | undefined): Promise<boolean> {
  const hash = createHash('sha256');
  let start = '';
  for await (const chunk of fs.createReadStream(file)) {
    start ||= chunk.toString('latin1', 0, 16);
    hash.update(chunk);
  }
  // Without a digest, at least reject a proxy's sign-in page: both kinds of file open with a JSON object.
  return digest ? hash.digest('hex') === digest : start[name.endsWith('.json') ? 0 : 8] === '{';
}
