// The child process that runs the embedding model. Only its IPC channel keeps it alive, so it ends with the parent.
import { messageOf } from '../../util/errors.ts';
import { type Encode, loadEncoder, type Role } from './encoder.ts';

export type Request = { folder: string } | { text: string; as: Role };
export type Reply = { vector: Float32Array } | { error: string };

let encode: Encode | undefined;

async function answer(request: Request): Promise<Float32Array> {
  if ('folder' in request) encode = await loadEncoder(request.folder);
  return 'text' in request && encode ? encode(request.text, request.as) : new Float32Array();
}

process.on('message', async (request: Request) => {
  const reply: Reply = await answer(request).then(
    (vector) => ({ vector }),
    (error) => ({ error: messageOf(error) }),
  );
  process.send?.(reply, (error: Error | null) => error && process.exit());
});
