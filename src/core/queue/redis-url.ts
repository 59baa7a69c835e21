import { codeOf, messageOf, UserError } from '../util/errors.ts';
import { REDACTED } from '../util/secrets.ts';

function passwordsIn(url: string): string[] {
  const { password, searchParams } = new URL(url);
  return [password, decodeURIComponent(password), searchParams.get('password') ?? ''].filter(Boolean);
}

/** ioredis would read a mistyped address as some other host, or throw an error that quotes the password. */
export function checkRedisUrl(url: string): void {
  try {
    passwordsIn(url);
    if (/^rediss?:\/\/[^/]/.test(url) && /^\/?\d*$/.test(new URL(url).pathname)) return;
  } catch {
    // Reported below, without the address.
  }
  throw new UserError(
    'REDIS_URL must look like redis://[user:password@]host:6379[/db], or rediss:// for TLS. Percent-encode any punctuation in the password.',
  );
}

/** Why Redis failed, without its password. */
export const redisReason = (error: unknown, url: string): string =>
  passwordsIn(url).reduce(
    (reason, password) => reason.replaceAll(password, REDACTED),
    codeOf(error) ?? messageOf(error),
  );
