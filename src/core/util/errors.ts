/** Bad input or set-up. Its message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override name = 'UserError';
}

/** An error whose message quotes a page, a file or a service, so the model gets it marked as outside text. */
export class OutsideError extends UserError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system or SQLite error. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

/** One line of `steward doctor`. */
export interface Finding {
  level: 'ok' | 'warning' | 'problem';
  subject: string;
  detail: string;
  fix?: string;
}

/** No connection was made through the proxy, so nothing was sent. Its message names the proxy, without the login. */
export class ProxyError extends UserError {}

/** The `ProxyError` behind an error, however deep `fetch` and an SDK have wrapped it. */
export function proxyErrorIn(error: unknown): ProxyError | undefined {
  if (error instanceof ProxyError) return error;
  return error instanceof Error ? proxyErrorIn(error.cause) : undefined;
}
