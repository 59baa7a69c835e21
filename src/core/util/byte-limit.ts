export class ResponseTooLargeError extends Error {
  constructor(limitMb: number) {
    super(`its answer is larger than ${limitMb} MB`);
  }
}

/** Also looks at the causes, because SDKs wrap errors from a body. */
export const isTooLarge = (error: unknown): boolean =>
  error instanceof ResponseTooLargeError || (error instanceof Error && isTooLarge(error.cause));

/** The same response, whose body fails with `TooLarge` once it passes the limit. */
export function limitResponseSize(response: Response, limitMb: number, onChunk?: () => void): Response {
  if (!response.body) return response;
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      onChunk?.();
      bytes += chunk.length;
      if (bytes > limitMb * 2 ** 20) throw new ResponseTooLargeError(limitMb);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}
